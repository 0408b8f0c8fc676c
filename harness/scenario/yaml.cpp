#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "scenario/limits.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

// YAML reads the braces of `[--port={port}]` as a map, and yaml-cpp ends `[/slow?ms=1]` at the `?`.
// While it parses, each is replaced by one byte that UTF-8 never uses, so that columns stay correct.
constexpr std::string_view special_characters = "{}?";
constexpr std::string_view stand_ins = "\xf5\xf6\xf7";

/// Changes the source so that yaml-cpp reads it as its author meant it.
void prepare(std::string& source) {
  // yaml-cpp's positions do not count a byte-order mark, and it does not end a line at a single CR.
  if (source.starts_with("\xef\xbb\xbf")) source.erase(0, 3);
  if (source.find('\n') == std::string::npos) std::ranges::replace(source, '\r', '\n');
  // It lets an open quote swallow the rest of a file that ends with a newline.
  if (source.ends_with('\n')) source += '#';
  // In Latin-1 the stand-ins are letters. They must stay invalid, and not come out as braces.
  for (const char stand_in : stand_ins) std::ranges::replace(source, stand_in, '\xff');
  for (std::size_t i = 0; i < source.size(); ++i) {
    const char before = i ? source[i - 1] : ' ';
    if (source[i] == '?' && (before == '/' || letters_and_digits.find(before) != std::string::npos))
      source[i] = stand_ins[2];
    if (source[i] != '{') continue;
    const std::size_t end = before == '$' ? source.find_first_of("{}\n", i + 1)
                                          : source.find_first_not_of(name_characters, i + 1);
    if (end == std::string::npos || end == i + 1 || source[end] != '}') continue;
    source[i] = stand_ins[0];
    source[end] = stand_ins[1];
  }
}

std::string restored(std::string text) {
  for (std::size_t i = 0; i < special_characters.size(); ++i)
    std::ranges::replace(text, stand_ins[i], special_characters[i]);
  return text;
}

/// The parser's message, or a plainer one for a mistake that is hard to see.
std::string cause_of(const YAML::Exception& error, std::string_view source) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote is never closed";
  std::string cause = restored(error.msg);
  if (source.find("\n\t") != source.npos) cause += ". Indent with spaces, not tabs";
  if (source.find("\xc2\xa0") != source.npos) cause += ". The file has no-break spaces: use plain ones";
  return cause;
}

/// Builds Values from the parser's events. yaml-cpp's own nodes would hide repeated keys and alias bombs.
class ValueBuilder : public YAML::EventHandler {
 public:
  ValueBuilder(std::string_view source, std::string file) : source_(source), file_(std::move(file)) {}

  std::vector<Value> documents;

  Position position(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser gives empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw position(mark).error("not valid YAML");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.position = position(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw position(mark).error("an alias cannot be inside its own anchor");
    for (const Value& item : found->second.items) count_all(item, position(mark));
    Value copy = found->second;
    copy.position = position(mark);
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // Dropping the tag of `after: ! grep ...` would turn the check into its opposite.
    const std::size_t start = std::min(static_cast<std::size_t>(mark.pos), source_.size());
    if (tag.starts_with('!') && (tag.size() > 1 || source_.substr(start).starts_with("! ")))
      throw position(mark).error("YAML reads a leading ! as a tag: put the text in quotes");
    Value value{.shape = Value::Shape::text, .position = position(mark)};
    try {
      value.text = boost::locale::conv::utf_to_utf<char>(restored(text), boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
      throw position(mark).error("this text is not UTF-8: save the file as UTF-8");
    }
    add(std::move(value), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Value::Shape::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Value::Shape::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Unfinished {
    Value value;  ///< A map's items are keys and values in turn, until it is closed.
    YAML::anchor_t anchor;
  };

  void count(const Value& value, const Position& at) {
    size_ += value.key.size() + value.text.size();
    if (++count_ > limits::values || size_ > limits::expanded_size)
      throw at.error(
          fmt::format("with its aliases expanded, the file exceeds the limit of {} values or {} MiB",
                      limits::values, limits::expanded_size / limits::mebibyte));
  }

  void count_all(const Value& value, const Position& at) {
    count(value, at);
    for (const Value& item : value.items) count_all(item, at);
  }

  void open(Value::Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == limits::nesting)
      throw position(mark).error(fmt::format("nested deeper than the limit of {} levels", limits::nesting));
    open_.push_back({{.shape = shape, .position = position(mark)}, anchor});
  }

  void close() {
    Unfinished closed = std::move(open_.back());
    open_.pop_back();
    if (closed.value.is_map()) closed.value.items = entries(std::move(closed.value.items));
    add(std::move(closed.value), closed.anchor);
  }

  void add(Value value, YAML::anchor_t anchor) {
    count(value, value.position);
    if (anchor != YAML::NullAnchor) count_all(anchors_[anchor] = value, value.position);
    if (!open_.empty())
      open_.back().value.items.push_back(std::move(value));
    else if (value)
      documents.push_back(std::move(value));
  }

  void set_key(Value& value, const Value& key) {
    value.key = key.text;
    value.key_position = key.position;
    // The parser puts a missing value at the next token, which may be lines away.
    if (!value) value.position = key.position;
    size_ += key.text.size();
    if (size_ > limits::expanded_size) count(value, key.position);
    if (value.is_list())
      for (Value& item : value.items) set_key(item, key);
  }

  std::vector<Value> entries(std::vector<Value> keys_and_values) {
    std::vector<Value> own;
    std::vector<Value> merged;
    std::set<std::string> seen;
    for (std::size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
      const Value& key = keys_and_values[i];
      Value& value = keys_and_values[i + 1];
      if (!key.is_text()) throw key.position.error("a key must be text");
      if (!seen.insert(key.text).second)
        throw key.position.error("the key " + quote(key.text) + " is repeated");
      set_key(value, key);
      if (key.text == "<<")
        merged = each(value);
      else
        own.push_back(std::move(value));
    }
    for (const Value& map : merged)
      for (const Value& entry : entries_of(map))
        if (seen.insert(entry.key).second) own.push_back(entry);
    return own;
  }

  std::string_view source_;
  std::string file_;
  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  int document_start_ = -1;
  std::size_t count_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

std::vector<Value> parse_yaml(std::string source, const std::string& file) {
  const bool is_template = source.find("{{") != std::string::npos;
  const std::string hint = is_template ? ". If the file is a template ({{ }}), render it first" : "";
  // yaml-cpp decodes UTF-16 itself, and changing its bytes would corrupt it.
  if (source.find('\0') == std::string::npos) prepare(source);
  std::istringstream stream(source);
  ValueBuilder builder(source, file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw builder.position(error.mark).error("not valid YAML: " + cause_of(error, source) + hint);
  } catch (const Error& error) {
    throw bad_input(error.what() + hint);
  }
  return std::move(builder.documents);
}

std::vector<Value> read_yaml(const std::string& file) {
  return parse_yaml(read_file(file, limits::file_size), file);
}

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return {out.c_str() + 1, out.size() - 2};
}

}  // namespace stopdrill
