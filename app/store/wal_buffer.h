// SQLite writes each page of a transaction to the WAL in two system calls. This joins them into a
// few large writes. The same bytes reach the file in the same order, and all of them before the
// commit's sync. For the thread that uses the connection.
#pragma once

#include "store/connection.h"

namespace ukebako::store {

// Runs COMMIT on a connection that is in a transaction, in WAL mode.
void commit_in_large_writes(Connection& db);

}  // namespace ukebako::store
