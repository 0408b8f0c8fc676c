#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <random>
#include <string>

namespace stopdrill {

/// Sixteen random hexadecimal digits.
inline std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

/// Removes a folder and everything in it, read-only parts too, as far as our permissions allow.
inline void remove_folder(const std::string& path) noexcept {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(path, error); !error && entry != fs::end(entry);
       entry.increment(error))
    if (fs::is_directory(entry->symlink_status(ignored)))
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, ignored);
  fs::remove_all(path, ignored);
}

}  // namespace stopdrill
