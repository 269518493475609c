// The parts of a load, in the order in which they run. Each fills in what it can, and records the
// rest as errors. For one thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.h"
#include "config/setting.h"

namespace ukebako::config {

void read_ports(Table& top, Config& config);
void read_users(Table& admin, Config& config);
void read_request_keys(Table& table, providers::Profile& profile);  // of one source
void read_sources(const Setting& sources, Config& config);
void read_destinations(const Setting& destinations, Config& config);
void read_expressions(Table& table, Destination& destination);
void check_replies(const Setting& sources, const Config& config);

// Shared by these parts.

std::optional<std::string> read_sheet_name(const Setting& setting);
std::optional<std::size_t> read_body_limit(const Setting& setting);

// A program and its arguments.
std::vector<std::string> read_arguments(const Setting& setting);

// `text`, the value of `setting`, if it is an http or https URL that may be shown.
std::optional<std::string> as_open_url(const Setting& setting,
                                       const std::optional<std::string>& text);

// The `renamed_from` of one of `siblings`, which are the sources or the destinations.
std::optional<std::string> read_former_name(const Setting& setting, const Setting& siblings);

}  // namespace ukebako::config
