// Whole files and owned descriptors. The functions are safe from any thread.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"
#include "base/units.h"

namespace ukebako {

// Closes its descriptor when it goes. Negative means none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// The system's words for an errno value.
std::string system_message(int error_number);

Result<std::string> read_file(const std::string& path, std::size_t limit = 64 * kMiB);

std::size_t size_of_file(const std::string& path);  // 0 if there is none

// Writes and syncs a file that does not exist yet.
Result<> create_file(const std::string& path, std::string_view content, unsigned mode = 0600);

// Makes the contents of a file, or the names in a folder, survive a power cut.
Result<> sync_path(const std::string& path);

}  // namespace ukebako
