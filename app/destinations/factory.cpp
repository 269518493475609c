#include "destinations/chat.h"
#include "destinations/command.h"
#include "destinations/destination.h"
#include "destinations/gas.h"
#include "destinations/http.h"
#include "destinations/script.h"
#include "destinations/sheet.h"

namespace ukebako::destinations {
namespace {

struct DestinationMaker {
  using Made = std::unique_ptr<Destination>;

  Made operator()(const config::CommandKind& kind) const { return make_command(settings, kind); }
  Made operator()(const config::HttpKind& kind) const { return make(make_http, kind); }
  Made operator()(const config::ChatKind& kind) const { return make(make_chat, kind); }
  Made operator()(const config::GasKind& kind) const { return make(make_gas, kind); }
  Made operator()(const config::ScriptKind& kind) const { return make(make_script, kind); }
  Made operator()(const config::SheetKind& kind) const { return make(make_sheet, kind); }

  Made make(auto maker, const auto& kind) const { return maker(config, settings, kind, services); }

  const config::Config& config;
  const config::Destination& settings;
  const Services& services;
};

}  // namespace

Factory factory(Services services) {
  return [services](const config::Config& config, const config::Destination& settings) {
    return std::visit(DestinationMaker{config, settings, services}, settings.kind);
  };
}

}  // namespace ukebako::destinations
