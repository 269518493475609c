// What an operator can do to an event. Plain values, not synchronised.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/enum_names.h"
#include "base/message.h"

namespace ukebako {

enum class ActionKind { retry, replay, release, cancel, remove, try_now, erase };
constexpr auto names_of(ActionKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"retry", "replay", "release", "cancel", "delete", "try-now", "erase"});
}

constexpr bool deletes_event(ActionKind kind) {
  return kind == ActionKind::remove || kind == ActionKind::erase;
}

struct Action {
  ActionKind kind;
  std::optional<std::string> destination;  // not for release, remove or erase: only this one
  bool force = false;  // retry and replay: pass the guards of `order`; release: pass the checks
  std::string by;      // the user who asked
};

struct ActionError {
  enum class Kind {
    not_found,       // no such event or destination
    not_applicable,  // the event is in no state for it
    unavailable,     // it could not be stored, or too much is under way; it may work later
  };

  Kind kind;
  Message message;  // a sentence that says why, and what would work
};

}  // namespace ukebako
