// The `script` destination: runs an Apps Script project's doPost, doGet and other functions.
#include <algorithm>

#include "apps_script/project.h"
#include "base/encoding.h"
#include "destinations/destination.h"
#include "net/client/client.h"

namespace ukebako::destinations {
namespace {

std::string script_token(const config::Source* source) {
  const bool has_one =
      source != nullptr && source->profile.takes_url_token() && !source->profile.secrets.empty();
  return has_one ? source->profile.secrets.front() : "";
}

apps_script::WebCall web_call(const config::Source* source, const Request& request) {
  if (source == nullptr) return {"", request.path};
  const bool came_by_path = source->path && request.path.starts_with(*source->path);
  return {script_token(source), came_by_path ? *source->path : "/webhooks/" + source->name};
}

apps_script::Call call_of_function(const Event& event) {
  const Envelope& envelope = event.envelope;
  if (!envelope.entity) return apps_script::ManualCall();
  return apps_script::TriggerCall{*envelope.entity,
                                  envelope.occurred_at.value_or(event.received_at)};
}

// The source that a script takes for its web app: one that it replies for, or else its first.
const config::Source* web_app_source(const config::Config& config,
                                     const config::Destination& destination) {
  const config::Source* first = nullptr;
  for (const std::string& name : destination.from) {
    const config::Source* source = config.source(name);
    if (source != nullptr && source->reply_from == destination.name) return source;
    if (first == nullptr) first = source;
  }
  return first;
}

// The token is in the path, since scripts add a query of their own.
std::string web_app_url(const config::Config& config, const config::Source* source) {
  if (source == nullptr) return "";
  const std::string token = percent_encode(script_token(source));
  if (source->profile.preset->serves_macros_path && !token.empty()) {
    return config.intake.url() + "/macros/s/" + token + "/exec";
  }
  return config.intake.url() + "/webhooks/" + source->name + (token.empty() ? "" : "/") + token;
}

apps_script::ProjectSettings script_settings(const config::Config& config,
                                             const config::Destination& destination,
                                             const config::ScriptKind& kind) {
  const config::Source* source = web_app_source(config, destination);
  apps_script::ProjectSettings settings{.name = destination.name,
                                        .sources = kind.sources,
                                        .book = kind.book,
                                        .books = kind.books,
                                        .has_book_for_each_id = kind.has_book_for_each_id,
                                        .sheets = kind.sheets,
                                        .locale = kind.locale,
                                        .time_zone = kind.time_zone,
                                        .sendmail = config.sendmail,
                                        .web_app_url = web_app_url(config, source),
                                        .web_app_token = script_token(source),
                                        .admin_url = config.admin.url(),
                                        .triggers = kind.triggers};
  for (const auto& [key, property] : kind.properties) {
    (property.is_secret ? settings.secret_properties : settings.properties)[key] = property.value;
  }
  return settings;
}

class ScriptDestination final : public Destination {
 public:
  ScriptDestination(const config::ScriptKind& kind, const Setup& setup)
      : config_(setup.config),
        settings_(setup.settings),
        client_(kind.policy, setup.resolver),
        project_(script_settings(config_, settings_, kind),
                 {setup.clock, setup.workbooks, client_}) {}

  Outcome attempt(const Attempt& attempt) override {
    const Event& event = attempt.event;
    apps_script::RunParameters parameters{"doPost",
                                          web_call(config_.source(event.source), event.request),
                                          event,
                                          attempt.message_id,
                                          settings_.timeout,
                                          attempt.wants_reply,
                                          attempt.stop,
                                          attempt.on_output};
    if (event.source == kScriptSource) {
      parameters.function = event.envelope.type;
      parameters.call = call_of_function(event);
    }
    Outcome outcome =
        project_.run(parameters)
            .value_or(Outcome{Verdict::permanent, Message("script.no_function",
                                                          "Script function not found: {function}.",
                                                          parameters.function)});
    // Whoever runs a function by hand sees it fail, and does not expect it to run later.
    const bool is_manual = std::holds_alternative<apps_script::ManualCall>(parameters.call);
    if (outcome.verdict == Verdict::permanent && settings_.retry_is_set && !is_manual) {
      outcome.verdict = Verdict::retry;
    }
    return outcome;
  }

  std::optional<Outcome> get(const config::Source& source, const Request& request) override {
    const Duration timeout = std::min(settings_.timeout, source.reply_timeout);
    const Event unstored{.source = source.name, .request = request};
    return project_.run({"doGet", web_call(&source, request), unstored, "", timeout, true});
  }

 private:
  const config::Config& config_;
  const config::Destination& settings_;
  const net::Client client_;
  apps_script::Project project_;
};

}  // namespace

std::unique_ptr<Destination> make_destination(const config::ScriptKind& kind, const Setup& setup) {
  return std::make_unique<ScriptDestination>(kind, setup);
}

}  // namespace ukebako::destinations
