// The message that a `nats` destination makes of an event. A pure function, safe from any thread.
#pragma once

#include "destinations/destination.h"
#include "net/nats/publication.h"

namespace ukebako::destinations {

// It borrows the attempt's body. `source` is null for a notice, and for a source that has left the
// configuration. No text of the sender's can change the form of the subject or of the headers.
Result<net::nats::Publication> nats_message(const Attempt& attempt, const TextTemplate& subject,
                                            const config::Source* source);

}  // namespace ukebako::destinations
