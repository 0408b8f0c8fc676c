#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "scenario/fields.hpp"
#include "scenario/limits.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

/// RFC 9110, 5.6.2.
bool is_token(std::string_view text) { return is_word(text, "!#$%&'*+-.^_`|~"); }

bool has_control(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 127; });
}

}  // namespace

std::string path_of(const Value& value) {
  std::string path = text_of(value);
  if (!path.starts_with('/'))
    throw value.error(path.find("://") == std::string::npos
                          ? "must start with a slash, as in /slow?ms=300"
                          : "give only the part of the URL from its path on, as in /slow?ms=300. Requests go "
                            "to the target that stopdrill starts");
  if (has_control(path) || path.find_first_of(" \t#") != std::string::npos)
    throw value.error(
        "cannot contain a space, a # or a control character. Write a space as %20 and # as %23");
  return path;
}

std::string method_of(const Value& value) {
  if (!is_token(text_of(value))) throw value.error("expected a method: one word, such as POST");
  return boost::to_upper_copy(value.text, std::locale::classic());
}

void add_headers(Request& request, const Value& value) {
  Words added;
  for (const Pair& header : pairs_of(value, ':')) {
    if (!is_token(header.name)) throw header.value.error("expected 'Name: value', with no space in the name");
    const std::string text = argument_of(header.value);
    if (has_control(text))
      throw header.value.error("the value of " + quote(header.name) +
                               " has a line break or a control character");
    std::erase_if(request.headers,
                  [&](const std::string& old) { return boost::istarts_with(old, header.name + ':'); });
    added.push_back(boost::trim_copy(header.name + ": " + boost::trim_copy(text)));
  }
  request.headers.insert(request.headers.end(), added.begin(), added.end());
}

void set_data(Request& request, const Value& value) {
  std::string data = bytes_of(value);
  request.data_file.clear();
  if (data.starts_with('@')) {
    request.data_file = file_of(value.with(data.substr(1)));
    // A pipe could be read for only one scenario, and not again by a repro script.
    if (!std::filesystem::is_regular_file(request.data_file))
      throw value.error("there is no regular file " + request.data_file);
    data = value.blame([&] { return read_file(request.data_file, limits::data); });
  }
  if (data.size() > limits::data)
    throw value.error(fmt::format("is larger than the limit of {} MiB", limits::data / limits::mebibyte));
  request.data = std::move(data);
}

}  // namespace stopdrill
