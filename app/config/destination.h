// A configured destination. Immutable once loaded, so safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/message.h"
#include "base/units.h"
#include "config/kinds/chat_kind.h"
#include "config/kinds/command_kind.h"
#include "config/kinds/gas_kind.h"
#include "config/kinds/http_kind.h"
#include "config/kinds/nats_kind.h"
#include "config/kinds/script_kind.h"
#include "config/kinds/sheet_kind.h"
#include "expressions/expression.h"
#include "model/document.h"

namespace ukebako::config {

// The table of kinds, in the order in which messages list them. Each has its keys in config/kinds/,
// and its make_destination() in destinations/.
using DestinationKind =
    std::variant<CommandKind, HttpKind, ChatKind, ScriptKind, SheetKind, GasKind, NatsKind>;

struct Condition {
  Selector selector;
  std::vector<std::string> globs;
};

struct Destination {
  std::string name;
  std::optional<std::string> renamed_from;
  DestinationKind kind;

  std::vector<std::string> from;
  std::vector<std::string> types;  // globs; empty: all
  std::vector<Condition> when;
  std::optional<expressions::Expression> filter;

  std::optional<expressions::Expression> transform;
  std::optional<std::string> content_type;  // of the transform's value

  Duration timeout{};
  std::vector<Duration> retry;  // the waits between attempts
  bool retry_is_set = false;    // in the file, which makes more failures worth retrying
  int concurrency = 1;
  std::optional<Rate> rate_limit;
  Order order = Order::none;
  bool fail_on_interrupt = false;

  // Of a file or secret that it names. `kind` is then incomplete, and nothing may be attempted.
  std::optional<Message> error;

  const KindTraits& traits() const;
  bool uses_book(std::string_view book) const;
};

}  // namespace ukebako::config
