#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/pattern.hpp"
#include "text/placeholders.hpp"

namespace stopdrill {
namespace {

/// Where in a script a variable is read. Each needs different quoting.
enum class Context { bare, backquotes, single_quotes, double_quotes, arithmetic, document, quoted_document };

/// Copies a POSIX shell script, with a variable in place of each placeholder. If it misreads the quoting
/// of a script, a value may be split or not be read, but it is never run as code.
class ScriptRewriter {
 public:
  ScriptRewriter(std::string_view script, const Lookup& lookup) : rest_(script), lookup_(lookup) {
    while (!rest_.empty()) step();
  }

  const std::vector<std::string>& values() const { return values_; }

  /// The new script, which takes `values` as its first arguments.
  std::string script() const { return fmt::format("{}shift {}; {}", head_, values_.size(), out_); }

 private:
  struct Document {
    std::string delimiter;
    bool quoted = false;
    bool indented = false;
  };

  /// A quoted here-document can read no variable, so each is written unquoted, and ends with this.
  static constexpr std::string_view document_end = "STOPDRILL_DOCUMENT_END";

  Context context() const { return open_.back(); }
  bool is_code() const { return context() == Context::bare || context() == Context::backquotes; }
  bool in_document() const { return context() == Context::document || context() == Context::quoted_document; }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool copy(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    out_ += take(token.size());
    return true;
  }

  bool opens(std::string_view token, Context inner) {
    if (!copy(token)) return false;
    open_.push_back(inner);
    return true;
  }

  bool closes(std::string_view token, Context inner) {
    if (context() != inner || open_.size() == 1 || !copy(token)) return false;
    open_.pop_back();
    return true;
  }

  /// The value of the placeholder that `text` starts with.
  std::optional<std::string> value_at(std::string_view text) const {
    const std::size_t end = text.starts_with('{') ? text.find_first_of("{}", 1) : text.npos;
    return end != text.npos && text[end] == '}' ? lookup_(text.substr(1, end - 1)) : std::nullopt;
  }

  bool placeholder() {
    auto value = out_.ends_with('$') ? std::nullopt : value_at(rest_);
    if (!value) return false;
    take(rest_.find('}') + 1);
    values_.push_back(std::move(*value));
    const std::string name = fmt::format("stopdrill_{}", values_.size());
    head_ += fmt::format("{}=${{{}}}; ", name, values_.size());
    // Bash runs what it finds in an array's index, even when a variable holds the expression.
    if (context() == Context::arithmetic)
      head_ += fmt::format(
          "case ${{{}#-}} in '' | *[!0-9]*) echo 'a value in $(( )) is not a number' >&2; exit 2;; esac; ",
          name);
    const char* before = is_code() ? "\"" : context() == Context::single_quotes ? "'\"" : "";
    const char* after = is_code() ? "\"" : context() == Context::single_quotes ? "\"'" : "";
    out_ += fmt::format("{}${{{}}}{}", before, name, after);
    return true;
  }

  bool backslash() {
    if (!rest_.starts_with('\\')) return false;
    if (value_at(rest_.substr(1))) {
      take(1);
      out_ += is_code() ? "" : "\\\\";
    } else {
      out_ += take(2);
    }
    return true;
  }

  bool comment() {
    const bool starts_word = out_.empty() || std::string_view(" \t\n;&|(").find(out_.back()) != rest_.npos;
    if (!starts_word || !rest_.starts_with('#')) return false;
    out_ += take(rest_.find('\n'));
    return true;
  }

  bool announce_document() {
    static const Pattern redirection(R"re(\A(<<-?[ \t]*(?:'[^']*'|"[^"]*"|[^\s;&|<>()'"])+))re");
    const auto found = rest_.starts_with("<<") ? redirection.find(rest_) : std::nullopt;
    if (!found) return false;
    take(found->size());
    const bool indented = found->starts_with("<<-");
    std::string delimiter = found->substr(found->find_first_not_of(" \t", indented ? 3 : 2));
    const bool quoted =
        std::erase_if(delimiter, [](char c) { return c == '\'' || c == '"' || c == '\\'; }) > 0;
    documents_.push_back({delimiter, quoted, indented});
    out_.append(indented ? "<<-" : "<<").append(document_end);
    return true;
  }

  /// At the start of a line, enters the here-document that was announced, or leaves one at its delimiter.
  void start_line() {
    while (!documents_.empty()) {
      const Document& document = documents_.front();
      if (!in_document()) open_.push_back(document.quoted ? Context::quoted_document : Context::document);
      std::string_view line = rest_.substr(0, rest_.find('\n'));
      const std::size_t size = line.size();
      while (document.indented && line.starts_with('\t')) line.remove_prefix(1);
      if (line != document.delimiter) return;
      take(size + 1);
      out_.append(document_end).append("\n");
      open_.pop_back();
      documents_.erase(documents_.begin());
    }
  }

  bool expansion() {
    return opens("$((", Context::arithmetic) || opens("$(", Context::bare) ||
           closes("`", Context::backquotes) || opens("`", Context::backquotes);
  }

  bool code() {
    return comment() || copy("<<<") || announce_document() || opens("'", Context::single_quotes) ||
           opens("\"", Context::double_quotes) || opens("(", Context::bare) || closes(")", Context::bare);
  }

  bool arithmetic() {
    if (rest_.starts_with('(')) ++brackets_;
    if (!rest_.starts_with(')')) return false;
    if (brackets_ == 0) return closes("))", Context::arithmetic);
    --brackets_;
    return false;
  }

  /// Copies what has a meaning in this context, if that comes next.
  bool syntax() {
    if (context() == Context::single_quotes) return closes("'", Context::single_quotes);
    if (context() == Context::quoted_document) {
      if (rest_.find_first_of("\\$`") == 0) out_ += '\\';
      return false;
    }
    return backslash() || expansion() || closes("\"", Context::double_quotes) || (is_code() && code()) ||
           (context() == Context::arithmetic && arithmetic());
  }

  void step() {
    if (placeholder() || syntax()) return;
    out_ += take(1);
    if (out_.ends_with('\n') && (is_code() || in_document())) start_line();
  }

  std::string_view rest_;
  const Lookup& lookup_;
  std::string head_;
  std::string out_;
  std::vector<std::string> values_;
  std::vector<Context> open_{Context::bare};
  std::vector<Document> documents_;  ///< Here-documents whose `<<` has been read, but not their end.
  int brackets_ = 0;                 ///< Open ones, inside `$(( ))`.
};

bool runs_script(const std::vector<std::string>& command) {
  static const Pattern shell(R"(\A(?:\S*/)?(?:ba|da|a|k|z)?sh -[a-z]*c[a-z]*\z)");
  return command.size() > 2 && shell.find(command[0] + " " + command[1]);
}

}  // namespace

std::vector<std::string> fill_command(std::vector<std::string> command, const Lookup& lookup) {
  constexpr std::size_t script = 2, script_name = 3;
  const bool is_shell = runs_script(command);
  for (std::size_t i = 0; i < command.size(); ++i)
    if (!is_shell || i != script) command[i] = fill_placeholders(command[i], lookup);
  if (!is_shell) return command;

  const ScriptRewriter rewriter(command[script], lookup);
  if (rewriter.values().empty()) return command;
  command[script] = rewriter.script();
  if (command.size() == script_name) command.push_back(command.front());
  command.insert(command.begin() + script_name + 1, rewriter.values().begin(), rewriter.values().end());
  return command;
}

}  // namespace stopdrill
