// Code hosts, issue trackers and monitoring.
#include "providers/presets/presets.h"

namespace ukebako::providers {
namespace {

constexpr const char* kRepositoryAndRef =
    "{/repository/full_name}:{/ref} | /repository/full_name | /ref";

constexpr const char* kRepositorySummary =
    "{/sender/login}: {/head_commit/message} | {/sender/login}: {/comment/body} | "
    "{/sender/login}: {/action} #{/pull_request/number} {/pull_request/title} | "
    "{/sender/login}: {/action} #{/issue/number} {/issue/title} | "
    "{/sender/login}: {/action} {/release/tag_name} | "
    "{/workflow_run/name}: {/workflow_run/conclusion} | {/sender/login}: {/action} | "
    "{/sender/login}: {/ref} | /zen | /sender/login";

constexpr std::string_view kPushBody =
    R"({"ref":"refs/heads/main","before":"6113728f27ae82c7b1a177c8d03f9e96e0adf246",)"
    R"("after":"59b20b8d5c6ff8d09518454d4dd8b7b30f095ab5",)"
    R"("repository":{"name":"site","full_name":"example/site","default_branch":"main"},)"
    R"("head_commit":{"id":"59b20b8d5c6ff8d09518454d4dd8b7b30f095ab5",)"
    R"("message":"A test event from ukebako","timestamp":"$TIME"},"sender":{"login":"example"}})";

constexpr std::string_view kAlertsBody =
    R"({"version":"4","status":"$TYPE","receiver":"ukebako","groupKey":"{}:{alertname=\"Test\"}",)"
    R"("alerts":[{"status":"$TYPE","labels":{"alertname":"Test"},"startsAt":"$TIME",)"
    R"("annotations":{"summary":"A test event from ukebako"},"fingerprint":"$NUMBER"}]})";

Scheme gitea_scheme(const char* header, const char* marker, const char* prefix = "") {
  return {
      .signature = in_header(header), .prefix = prefix, .message = "{payload}", .marker = marker};
}

// A secret of any other form is a plain token.
Scheme gitlab_signing_scheme() {
  Scheme scheme = standard_scheme("webhook");
  scheme.needs_key_prefix = true;
  return scheme;
}

}  // namespace

std::vector<Preset> development_presets() {
  return {
      {.name = "github",
       .title = "GitHub",
       .secret_hint = "Paste this secret into the webhook's Secret field at GitHub.",
       .schemes = {{.signature = in_header("X-Hub-Signature-256"), .prefix = "sha256="}},
       .id = "header:X-GitHub-Delivery",
       .type = "header:X-GitHub-Event",
       .entity = kRepositoryAndRef,
       .summary = kRepositorySummary,
       .deadline = 10s,
       .own_headers = {"X-GitHub-"},
       .sample = {"push", "X-GitHub-Delivery: $ID\nX-GitHub-Event: $TYPE"}},

      {.name = "gitlab",
       .title = "GitLab",
       .secret_hint = "Paste this secret into the webhook's Secret token field at GitLab, or "
                      "replace it with the webhook's signing token.",
       .schemes = {{.method = AuthMethod::token, .signature = in_header("X-Gitlab-Token")},
                   gitlab_signing_scheme()},
       .id = "header:webhook-id | header:Idempotency-Key",
       .id_fallback = IdFallback::content,
       .type = "header:X-Gitlab-Event | /object_kind",
       .entity = "{/project/path_with_namespace}:{/ref} | /project/path_with_namespace",
       .summary = "{/user_username}: {/commits/0/title} | "
                  "{/user/username}: {/object_attributes/note} | "
                  "{/user/username}: {/object_attributes/title} | "
                  "{/object_attributes/ref}: {/object_attributes/status} | "
                  "{/project/path_with_namespace} {/ref} | /project/path_with_namespace",
       .deadline = 10s,
       .own_headers = {"X-Gitlab-", "Idempotency-Key", "webhook-id"},
       .sample = {"Push Hook", "X-Gitlab-Event: $TYPE\nIdempotency-Key: $ID\nwebhook-id: $ID",
                  R"({"object_kind":"push","ref":"refs/heads/main",)"
                  R"("checkout_sha":"59b20b8d5c6ff8d09518454d4dd8b7b30f095ab5",)"
                  R"("project":{"name":"site","path_with_namespace":"example/site"}})"}},

      {.name = "gitea",
       .title = "Gitea / Forgejo",
       .secret_hint = "Paste this secret into the webhook's Secret field.",
       .schemes = {gitea_scheme("X-Gitea-Signature", "X-Gitea-Event"),
                   gitea_scheme("X-Forgejo-Signature", "X-Forgejo-Event"),
                   gitea_scheme("X-Gogs-Signature", "X-Gogs-Event"),
                   gitea_scheme("X-Hub-Signature-256", "X-GitHub-Event", "sha256=")},
       .id = "header:X-Gitea-Delivery | header:X-Forgejo-Delivery | header:X-Gogs-Delivery | "
             "header:X-GitHub-Delivery",
       .type = "header:X-Gitea-Event | header:X-Forgejo-Event | header:X-Gogs-Event | "
               "header:X-GitHub-Event",
       .entity = kRepositoryAndRef,
       .summary = kRepositorySummary,
       .deadline = 5s,
       .own_headers = {"X-Gitea-", "X-Forgejo-", "X-Gogs-", "X-GitHub-"},
       .delivers_by_get = true,
       .sample = {"push", "X-Gitea-Delivery: $ID\nX-Gitea-Event: $TYPE", kPushBody}},

      {.name = "bitbucket",
       .title = "Bitbucket",
       .secret_hint = "Paste this secret into the webhook's Secret field at Bitbucket.",
       .schemes = {{.signature = in_header("X-Hub-Signature"), .prefix = "sha256="}},
       .id = "header:X-Request-UUID | header:X-Request-Id",
       .type = "header:X-Event-Key",
       .summary = "{/actor/display_name}: {/push/changes/0/new/target/message} | "
                  "{/actor/display_name}: {/pullrequest/title} | "
                  "{/repository/full_name} {/push/changes/0/new/name} | /repository/full_name",
       .deadline = 10s,
       .own_headers = {"X-Event-Key", "X-Request-UUID", "X-Request-Id", "X-Hook-UUID"},
       .sample = {"repo:push", "X-Request-UUID: $ID\nX-Event-Key: $TYPE",
                  R"({"repository":{"name":"site","full_name":"example/site"},)"
                  R"("push":{"changes":[{"new":{"type":"branch","name":"main"}}]}})"}},

      {.name = "linear",
       .title = "Linear",
       .secret_hint = "Use the signing secret from the webhook's page in Linear's API settings.",
       .schemes = {{.signature = in_header("Linear-Signature"),
                    .timestamp = in_body("/webhookTimestamp"),
                    .time_format = TimeFormat::milliseconds}},
       .id = "header:Linear-Delivery",
       .id_fallback = IdFallback::content,
       .retry_counter = "/webhookTimestamp",
       .type = "{/type}.{/action} | /type",
       .occurred_at = "/createdAt",
       .summary = "{/data/identifier}: {/data/title} | /data/title | /data/body | /data/name",
       .reply = empty_200(),
       .deadline = 5s,
       .retry_span = 8h,
       .retry_tolerance = "8h",
       .own_headers = {"Linear-Delivery", "Linear-Event"},
       .sample = {"Issue.create", "Linear-Delivery: $ID\nLinear-Event: $NOUN",
                  R"({"action":"$VERB","type":"$NOUN","createdAt":"$TIME","data":{"id":"$ID",)"
                  R"("title":"A test event from ukebako"},"webhookTimestamp":$MILLISECONDS})"}},

      {.name = "backlog",
       .title = "Backlog",
       .secret_hint = "Give Backlog the URL with ?token= and this secret after it.",
       .schemes = {url_token()},
       .id_fallback = IdFallback::content,  // its test data reuses ids
       .type = "/type",
       .occurred_at = "/created",
       .summary = "{/createdUser/name}: {/content/summary} | "
                  "{/createdUser/name}: {/content/name} | "
                  "{/createdUser/name}: {/project/projectKey}",
       .sample = {"1", "",
                  R"({"id":$NUMBER,"type":$CODE,"project":{"id":1,"projectKey":"TEST"},)"
                  R"("content":{"id":1,"key_id":1,"summary":"A test event from ukebako"},)"
                  R"("createdUser":{"id":1,"name":"example"},"created":"$TIME"})"}},

      {.name = "sentry",
       .title = "Sentry",
       .secret_hint = "Use the Client Secret of the integration at Sentry.",
       .schemes = {{.signature = in_header("Sentry-Hook-Signature")}},
       .former_id = "header:Request-ID",  // which is new at each try
       .id_fallback = IdFallback::content,
       .hashed_with_body = "header:Sentry-Hook-Resource",
       .type = "{header:Sentry-Hook-Resource}.{/action} | header:Sentry-Hook-Resource",
       .occurred_at = "header:Sentry-Hook-Timestamp",
       .summary = "/data/issue/title | /data/event/title | /data/error/title | "
                  "/data/description_title",
       .deadline = 1s,
       .retry_span = 20min,  // three more tries, five minutes apart, through a queue
       .own_headers = {"Sentry-Hook-", "Request-ID"},
       .sample = {"issue.created",
                  "Request-ID: $ID\nSentry-Hook-Resource: $NOUN\nSentry-Hook-Timestamp: $SECONDS",
                  R"({"action":"$VERB","installation":{"uuid":"$ID"},)"
                  R"("data":{"issue":{"id":"$NUMBER","title":"A test event from ukebako"}}})"}},

      {.name = "pagerduty",
       .title = "PagerDuty",
       .secret_hint = "Use the secret that PagerDuty shows once, when the subscription is made.",
       .schemes =
           {{.signature = in_header("X-PagerDuty-Signature"), .prefix = "v1=", .separator = ","}},
       .id = "/event/id",
       .type = "/event/event_type",
       .occurred_at = "/event/occurred_at",
       .summary = "{/event/data/service/summary}: {/event/data/title} | /event/data/title",
       .penalises_4xx = true,
       .deadline = 5s,
       .retry_span = 48h,
       .own_headers = {"X-Webhook-Id", "X-Webhook-Subscription"},
       .sample = {"incident.triggered", "X-Webhook-Id: $ID",
                  R"({"event":{"id":"$ID","event_type":"$TYPE","resource_type":"$NOUN",)"
                  R"("occurred_at":"$TIME","data":{"title":"A test event from ukebako"}}})"}},

      {.name = "grafana",
       .title = "Grafana Alerting",
       .secret_hint = "Paste this secret under HMAC Signature in the webhook contact point.",
       .schemes = {{.signature = in_header("X-Grafana-Alerting-Signature")}},
       .id_fallback = IdFallback::content,
       .type = "/status",
       .version = "/version",
       .summary = "/title | /alerts/0/labels/alertname",
       .sample = {"firing", "",
                  R"({"version":"1","status":"$TYPE","title":"A test event from ukebako",)"
                  R"("alerts":[{"status":"$TYPE","labels":{"alertname":"Test"},)"
                  R"("startsAt":"$TIME","fingerprint":"$NUMBER"}]})"}},

      {.name = "alertmanager",
       .title = "Alertmanager",
       .secret_hint = "Put this secret in the receiver's http_config, under authorization.",
       .schemes = {url_token()},
       .id_fallback = IdFallback::content,
       .type = "/status",
       .version = "/version",
       .summary = "{/alerts/0/labels/alertname}: {/alerts/0/annotations/summary} | "
                  "/alerts/0/labels/alertname",
       .penalises_4xx = true,
       .sample = {"firing", "", kAlertsBody}},
  };
}

}  // namespace ukebako::providers
