// An Apps Script project, which is run for each request. Safe from any thread.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "apps_script/service_library.h"
#include "base/calendar.h"
#include "js/process_pool.h"
#include "model/event.h"
#include "model/outcome.h"
#include "model/script_sources.h"
#include "model/trigger.h"
#include "net/client/client.h"
#include "sheets/locale.h"
#include "sheets/workbook.h"

namespace ukebako::apps_script {

struct ProjectSettings {
  std::string name;  // of the destination
  ScriptSources sources;
  std::map<std::string, std::string> properties;
  std::map<std::string, std::string> secret_properties;
  std::string book;
  std::map<std::string, std::string> books;  // by spreadsheet id
  bool has_book_for_each_id = false;         // which is then named as the id
  std::vector<std::string> sheets;           // that `book` always has
  std::optional<Locale> locale;
  TimeZone time_zone;
  std::vector<std::string> sendmail;
  std::string web_app_url;
  std::string web_app_token;  // which that URL holds; may be empty
  std::string admin_url;
  ConfiguredTriggers triggers;
};

// All of it outlives the project.
struct Dependencies {
  const Clock& clock;
  Workbooks& workbooks;
  const net::Client& client;
};

// The function is doPost or doGet, and gets the event's request.
struct WebCall {
  std::string token;      // to put back into the request
  std::string path_base;  // what comes before `e.pathInfo` in the path
};

// The function gets the event object of a time-driven trigger.
struct TriggerCall {
  std::string trigger_uid;
  Time due_at;
};

// The function gets no argument, as with Run in Google's editor.
struct ManualCall {};

using Call = std::variant<WebCall, TriggerCall, ManualCall>;

struct RunParameters {
  std::string function;
  Call call;
  const Event& event;      // for doGet, only its source and request are set
  std::string message_id;  // empty for doGet
  Duration timeout;
  bool wants_reply = false;
  std::stop_token stop;
  std::function<void(std::string_view)> on_output;  // may be empty
};

class Project {
 public:
  Project(ProjectSettings settings, Dependencies dependencies);

  // No value if the project lacks the function. A failure of the script's own is `permanent`.
  std::optional<Outcome> run(const RunParameters& parameters);

 private:
  const ProjectSettings settings_;
  const Dependencies dependencies_;
  js::ProcessPool pool_;
};

}  // namespace ukebako::apps_script
