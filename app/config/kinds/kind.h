// What every kind of destination has. A kind is a struct of its own keys, with its `kTraits` and a
// `read` function that checks them. Immutable, so safe from any thread.
#pragma once

#include <string_view>

#include "base/clock.h"

namespace ukebako::config {

class Table;
struct Config;
struct Destination;

struct KindTraits {
  std::string_view name;
  // Defaults, which the file may change.
  Duration timeout = 15s;
  int concurrency = 1;
  bool retries = true;

  bool has_output = true;        // which can be the reply to a sender
  bool takes_transform = false;  // it sends one body, which a transform can replace

  // It drops repeats by the message id, also those that came through another ukebako.
  bool merges_receivers = false;
};

}  // namespace ukebako::config
