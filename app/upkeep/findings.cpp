#include "upkeep/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "store/renames.h"
#include "store/totals.h"

namespace ukebako::upkeep {
namespace {

constexpr std::size_t kLowSpace = 64 * kMiB;

// Let's Encrypt's clients renew 30 days ahead, so by now a renewal has failed many times.
constexpr Duration kCertificateWarning = 14 * 24h;

Finding finding_of(bool is_error, const Notice& raised) {
  const NoticeText text = text_of(raised);
  return {is_error, text.fact, text.remedy, raised};
}

Finding orphan_finding(std::string_view role, std::string_view stored,
                       const store::NameInUse& use) {
  return {false,
          fmt::format("The {} {} is not in the configuration, but has {} stored{}.", role, use.name,
                      stored, use.open > 0 ? fmt::format(", {} unfinished", use.open) : ""),
          fmt::format(R"(They are kept. If it has a new name, add renamed_from = "{}" there.)",
                      use.name)};
}

}  // namespace

std::optional<Finding> check_free_space(const config::Config& config, std::size_t free_space) {
  const std::size_t floor = config.retention.min_free_space;
  if (free_space >= std::max(2 * floor, kLowSpace)) return std::nullopt;
  return finding_of(free_space < floor, notice::StorageLow{config.data_dir, free_space, floor});
}

std::optional<Finding> check_certificate_expiry(std::string_view table, const config::Port& port,
                                                Time expires_at, Time now) {
  if (expires_at - now > kCertificateWarning) return std::nullopt;
  return finding_of(expires_at <= now, notice::CertificateExpiring{
                                           std::string(table), port.tls_cert, expires_at - now});
}

std::vector<Finding> check_stored_names(store::Connection& db, const config::Config& config) {
  std::vector<Finding> findings;
  const auto is_claimed = [](const auto& entries, const std::string& name) {
    return std::any_of(entries.begin(), entries.end(), [&](const auto& entry) {
      return entry.first == name || entry.second.renamed_from == name;
    });
  };
  for (const store::NameInUse& use : store::stored_source_names(db)) {
    if (use.name == kNoticeSource || use.name == kScriptSource ||
        is_claimed(config.sources, use.name) ||
        store::is_being_renamed(db, store::NameKind::source, use.name)) {
      continue;
    }
    findings.push_back(orphan_finding("source", counted(use.count, "event"), use));
  }
  for (const store::NameInUse& use : store::stored_destination_names(db)) {
    if (is_claimed(config.destinations, use.name) ||
        store::is_being_renamed(db, store::NameKind::destination, use.name)) {
      continue;
    }
    findings.push_back(
        orphan_finding("destination", counted(use.count, "delivery", "deliveries"), use));
  }
  return findings;
}

}  // namespace ukebako::upkeep
