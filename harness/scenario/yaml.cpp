#include "scenario/yaml.hpp"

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

// YAML takes the braces of `[--port={port}]` for a map, and yaml-cpp ends `[/slow?ms=1]` at the `?`.
// While it parses, bytes that UTF-8 never uses stand in for them, one for one, so columns stay true.
constexpr std::string_view awkward = "{}?";
constexpr std::string_view stand_ins = "\xf5\xf6\xf7";

void disguise(std::string& source) {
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

void prepare(std::string& source) {
  // yaml-cpp's positions do not count a byte-order mark, and it takes no lone CR for a line's end.
  if (source.starts_with("\xef\xbb\xbf")) source.erase(0, 3);
  if (source.find('\n') == std::string::npos) std::ranges::replace(source, '\r', '\n');
  // It lets an open quote swallow the rest of a file that ends with a newline.
  if (source.ends_with('\n')) source += '#';
  disguise(source);
}

std::string revealed(std::string text) {
  for (std::size_t i = 0; i < awkward.size(); ++i) std::ranges::replace(text, stand_ins[i], awkward[i]);
  return text;
}

/// The parser's message, or a plainer one for a mistake that is hard to see.
std::string cause_of(const YAML::Exception& error, std::string_view source) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote is never closed";
  std::string cause = revealed(error.msg);
  if (source.find("\n\t") != source.npos) cause += ". Indent with spaces, not tabs";
  if (source.find("\xc2\xa0") != source.npos) cause += ". The file has no-break spaces: use plain ones";
  return cause;
}

/// Builds Values from the parser's events. yaml-cpp's own nodes would hide repeated keys and alias bombs.
class Builder : public YAML::EventHandler {
 public:
  Builder(std::string_view source, std::string file) : source_(source), file_(std::move(file)) {}

  std::vector<Value> documents;

  Position place(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser gives empty documents without end.
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw place(mark).error("not valid YAML");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.place = place(mark)}, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw place(mark).error("an alias cannot be inside its own anchor");
    for (const Value& item : found->second.items) charge_all(item, place(mark));
    Value copy = found->second;
    copy.place = place(mark);
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // Dropping the tag of `after: ! grep ...` would turn the check into its opposite.
    const std::size_t start = std::min(static_cast<std::size_t>(mark.pos), source_.size());
    if (tag.starts_with('!') && (tag.size() > 1 || source_.substr(start).starts_with("! ")))
      throw place(mark).error("YAML takes a leading ! for a tag: put the text in quotes");
    Value value{.shape = Value::Shape::text, .place = place(mark)};
    try {
      value.text = boost::locale::conv::utf_to_utf<char>(revealed(text), boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
      throw place(mark).error("this text is not UTF-8: save the file as UTF-8");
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
  struct Open {
    Value value;  ///< A map's items are keys and values in turn, until it is closed.
    YAML::anchor_t anchor;
  };

  void charge(const Value& value, const Position& at) {
    size_ += value.key.size() + value.text.size();
    if (++count_ > limits::values || size_ > limits::expanded_size)
      throw at.error(
          fmt::format("with its aliases written out, the file passes the limit of {} values or {} MiB",
                      limits::values, limits::expanded_size / limits::mebibyte));
  }

  void charge_all(const Value& value, const Position& at) {
    charge(value, at);
    for (const Value& item : value.items) charge_all(item, at);
  }

  void open(Value::Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == limits::nesting)
      throw place(mark).error(fmt::format("nested deeper than the limit of {} levels", limits::nesting));
    open_.push_back({{.shape = shape, .place = place(mark)}, anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.value.is_map()) closed.value.items = entries(std::move(closed.value.items));
    add(std::move(closed.value), closed.anchor);
  }

  void add(Value value, YAML::anchor_t anchor) {
    charge(value, value.place);
    if (anchor != YAML::NullAnchor) charge_all(anchors_[anchor] = value, value.place);
    if (!open_.empty())
      open_.back().value.items.push_back(std::move(value));
    else if (value)
      documents.push_back(std::move(value));
  }

  void name(Value& value, const Value& key) {
    value.key = key.text;
    value.key_place = key.place;
    // The parser puts a missing value at the next token, which may be lines away.
    if (!value) value.place = key.place;
    size_ += key.text.size();
    if (size_ > limits::expanded_size) charge(value, key.place);
    if (value.is_list())
      for (Value& item : value.items) name(item, key);
  }

  std::vector<Value> entries(std::vector<Value> turns) {
    std::vector<Value> own;
    std::vector<Value> merged;
    std::set<std::string> seen;
    for (std::size_t i = 0; i + 1 < turns.size(); i += 2) {
      const Value& key = turns[i];
      Value& value = turns[i + 1];
      if (!key.is_text()) throw key.place.error("a key must be text");
      if (!seen.insert(key.text).second) throw key.place.error("the key " + quote(key.text) + " is repeated");
      name(value, key);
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
  std::vector<Open> open_;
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
  Builder builder(source, file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw builder.place(error.mark).error("not valid YAML: " + cause_of(error, source) + hint);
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
