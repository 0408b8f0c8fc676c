#include "report/masking/credentials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/regex.hpp>

#include "scenario/read.hpp"

namespace stopdrill {
namespace {

using boost::regex;
using std::string_view;

/// Only this much of a request body is searched.
constexpr std::size_t most_searched = 1 << 20;

/// Text in quotes, also in the escaped ones of a query inside JSON.
constexpr const char* quoted = R"re(\\"(.{1,4096}?)\\"|"((?:[^"\\]|\\.){0,4096})"|'([^']{0,4096})')re";

/// Matches a value in quotes, or else `bare`. The first group is the value.
regex quoted_or(const char* bare) { return regex(fmt::format("(?|{}|{})", quoted, bare)); }

string_view view(const boost::csub_match& group) { return {group.first, group.second}; }

void for_each_match(string_view text, const regex& pattern, const auto& visit) {
  std::for_each(boost::cregex_iterator(text.data(), text.data() + text.size(), pattern), {}, visit);
}

bool matches(string_view text, boost::cmatch& match, const regex& pattern) {
  return boost::regex_match(text.data(), text.data() + text.size(), match, pattern);
}

bool starts(string_view text, boost::cmatch& match, const regex& pattern) {
  return boost::regex_search(text.data(), text.data() + text.size(), match, pattern, boost::match_continuous);
}

std::string from_base64(std::string text) {
  text.append(-text.size() % 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  return bytes.erase(bytes.find_last_not_of('\0') + 1);
}

/// Searches one text. Every view here is a part of it.
class CredentialSearch {
 public:
  // The colon of `{env:NAME}` would be read as the colon of USER:PASSWORD.
  explicit CredentialSearch(string_view text)
      : text_(boost::replace_all_copy(std::string(text.substr(0, most_searched)), "{env:", "{env.")) {}

  std::vector<Credential> found;

  string_view part(std::size_t at, std::size_t size = string_view::npos) const {
    return string_view(text_).substr(std::min(at, text_.size()), size);
  }

  void named(const std::string& name, string_view value, Secrecy secrecy) {
    static const regex scheme(R"((?i)(?:(basic)|bearer|token) +(\S+))");
    static const regex cookie(R"(([^=;\s]+)="?([^;"]*))");
    if (secrecy == Secrecy::harmless) return;
    boost::cmatch match;
    if (secrecy == Secrecy::unknown) {
      if (is_random(value)) add(name, value, Secrecy::certain);
    } else if (matches(value, match, scheme)) {
      add(name, view(match[2]), Secrecy::certain);
      const std::string login = match[1].matched ? from_base64(match[2]) : "";
      if (const auto colon = login.find(':'); colon != login.npos)
        found.push_back(
            {variable_name(name) + "_PASSWORD", login.substr(colon + 1), word_before(login, colon + 1)});
    } else if (variable_name(name) == "COOKIE" && value.find('=') != value.npos) {
      for_each_match(value, cookie, [&](const auto& pair) {
        add("COOKIE_" + pair.str(1), view(pair[2]), secrecy_of(pair[1]));
      });
    } else if (variable_name(name) != "PWD") {
      add(name, value, secrecy);
    } else if (!value.starts_with('/')) {
      // A repro script could not read PWD: the shell sets that.
      add("PASSWORD", value, secrecy);
    }
  }

  /// `--name=VALUE` or `Name: value`, where the value is all the rest of one argument, spaces included.
  void argument(string_view word) {
    static const regex pair(R"((-[\w.-]+(?==)|[\w-]+(?=:(?!//))).\s*(.*\S)\s*)");
    if (boost::cmatch match; matches(word, match, pair))
      named(match[1], view(match[2]), secrecy_of(match[1]));
  }

  /// `source` names what is found with no name of its own.
  void everything(string_view text, const std::string& source = "URL") {
    by_name(text);
    by_program(text);
    by_shape(text, source);
  }

  void by_shape(string_view text, const std::string& source) {
    static const regex url(
        R"re(\b(\w+)://([^\s"':/?#]{0,256})(?::((?:(?!://)[^\s"']){0,4096}?))?@(?![^\s"'/?]*@))re"
        R"re((?:(?:(?!://)[^\s"'?]){1,256}(@))?)re");
    static const regex port(R"((?:\d{2,5}|\{[\w.]+\})[/?].*)");
    static const regex database(
        R"re((?|(?<![^\s"'=])[\w.-]+:(?!//)(\S{1,256})@(?:tcp[46]?\(|unix\(|/\w)|:oracle:\w+:\w+/(\S{1,256})@))re");
    static const regex token(
        R"(\b((?:[sr]k_(?:live|test)_|whsec_|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|SG\.)[\w.-]{12,4096}|)"
        R"((?:sk-|npm_|hf_|AIza)(?=[\w-]*[A-Z\d])[\w-]{30,256}|A[KS]IA[A-Z\d]{16}\b|(?<!-)eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*))");
    for_each_match(text, url, [&](const auto& login) {
      const string_view password = view(login[3]);
      const bool is_web = view(login[1]).starts_with("http") || view(login[1]).starts_with("ws");
      boost::cmatch match;
      // The @ of `http://host:8080/users/@bob` is not the end of USER:PASSWORD.
      if (matches(password, match, port) && (is_web || password.find('?') != password.npos)) return;
      // A password may hold both a slash and an @, but the path of a web address may hold an @ too.
      const bool goes_on = !is_web && login[3].matched && login[4].matched;
      add(source + "_PASSWORD", goes_on ? string_view(login[3].first, login[4].first) : password,
          Secrecy::certain);
      if (is_random(view(login[2])) || is_long_hex(view(login[2])) || (is_web && password.empty()))
        add(source + "_TOKEN", view(login[2]), Secrecy::certain);
    });
    for_each_match(text, database,
                   [&](const auto& match) { add(source + "_PASSWORD", view(match[1]), Secrecy::certain); });
    for_each_match(text, token, [&](const auto& match) { add("TOKEN", view(match[1]), Secrecy::certain); });
  }

 private:
  void add(const std::string& name, string_view value, Secrecy secrecy) {
    if (value.empty() || is_stand_in(value) || (secrecy != Secrecy::certain && is_plain(value))) return;
    const auto at = static_cast<std::size_t>(value.data() - text_.data());
    found.push_back({variable_name(name), std::string(value), word_before(text_, at)});
  }

  /// Searches the texts in a JSON list or object that starts `text`. Returns whether there were any.
  bool items(const std::string& name, string_view text, Secrecy secrecy) {
    static const regex collection(R"([\[{]\s*[\\"'{][^\]}]{0,16384})");
    static const regex item(fmt::format(R"((?|{})(\s*:)?)", quoted));
    boost::cmatch match;
    if (secrecy < Secrecy::possible || !starts(text, match, collection)) return false;
    // An object also holds such things as the user's name.
    if (view(match[0]).find('{') != text.npos) secrecy = Secrecy::possible;
    for_each_match(view(match[0]), item, [&](const auto& each) {
      if (!each[2].matched) named(name, view(each[1]), secrecy);
    });
    return true;
  }

  void by_name(string_view text) {
    struct Syntax {
      regex name;
      regex value;
    };
    static const Syntax syntaxes[] = {
        // A query, a form, an option, an assignment or an XML attribute.
        {regex(R"re((?!(?<=;)(?:Password|Pwd|PWD)=[^;"'\n]{1,256};))re"
               R"((?|(?<![\w.%\[\]-])([\w.%\[\]-]{1,80})(?:=(?!=)| += *)|(?<!\S)(--?[\w.-]{1,80}) +(?!-)))"),
         quoted_or(R"re(((?:Bearer |Basic )?[^\s&;"']{1,4096}))re")},
        // A connection string, whose values may hold spaces.
        {regex(R"((?<=[; ])(Password|Pwd|PWD)=)"), regex(R"re((\{[^}]{1,256}\}|[^;"'\n]{1,256}(?=;)))re")},
        // JSON, YAML and GraphQL.
        {regex(R"re((?<![\w.$-])(?<!\$\{)([\w.-]{1,80})(?:\\?["']\s*(?::|=>)\s*|:(?: +|(?=\\?["']))))re"),
         quoted_or(R"re(((?:Bearer |Basic |Token )?[^\s,;"'\\)}\]]{1,4096}))re")},
        // A header in a shell's quotes.
        {regex(R"re((?<=["'])([\w-]{1,80}): ?)re"), regex(R"re(([^"'\n]{1,4096}+)["'](?!\S))re")},
        {regex(R"(<(?:\w+:)?([\w.-]{1,80})(?:\s[^<>]{0,512})?>\s*)"),
         regex(R"((?|<!\[CDATA\[(.{1,4096}?)\]\]>|([^<]{0,4096}[^<\s])\s*</))")},
        // A name that is itself a value: a multipart field, or a property and its `value`.
        {regex(
             R"re(\bname["']?\s*[:=]\s*["']([\w.\[\]-]{1,80})["'](?:\r?\n\r?\n|,?\s*["']?value["']?\s*[:=]\s*))re"),
         quoted_or(R"(([^\r\n]{1,4096}))")}};
    // The search for names goes on inside values: `--url=/x?token=VALUE`.
    for (const Syntax& syntax : syntaxes) {
      for_each_match(text, syntax.name, [&](const auto& match) {
        const std::string name = match[1];
        const string_view rest(match[0].second, text.data() + text.size());
        const Secrecy secrecy = secrecy_of(name);
        if (boost::cmatch value; !items(name, rest, secrecy) && starts(rest, value, syntax.value))
          named(name, view(value[1]), secrecy);
      });
    }
  }

  /// Passwords after a one-letter option, whose meaning depends on the program.
  void by_program(string_view text) {
    static const std::pair<std::string, regex> programs[] = {
        {"curl", regex(R"(\s(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =]))")},
        {"mysql", regex(R"(\s-p)")},
        {"mariadb", regex(R"(\s-p)")},
        {"redis-cli", regex(R"(\s-a +)")},
        {"valkey-cli", regex(R"(\s-a +)")},
        {"sshpass", regex(R"(\A\s+-p *)")},
        {"mongo", regex(R"(\s-p *)")},
        {"rabbitmqadmin", regex(R"(\s-p *)")},
        {"sqlcmd", regex(R"(\s-P *)")},
        {"mosquitto_", regex(R"(\s-P *)")},
        {"ldap", regex(R"(\s-w *)")}};
    // The rest of the program's name, as in `mysqldump`, and then its arguments.
    static const regex arguments(R"([\w-]{0,20}(\s(?:\\\n|(?!&&|\s\||;\s)[^\n]){1,8192}))");
    for (const auto& [program, option] : programs) {
      for (auto at = text.find(program); at != text.npos; at = text.find(program, at)) {
        at += program.size();
        if (boost::cmatch match; starts(text.substr(at), match, arguments)) {
          password_after(option, program, view(match[1]));
          at += view(match[0]).size();
        }
      }
    }
  }

  void password_after(const regex& option, const std::string& program, string_view arguments) {
    static const regex word = quoted_or(R"(([^\s;)]+))");
    for_each_match(arguments, option, [&](const auto& given) {
      boost::cmatch match;
      if (!starts({given[0].second, arguments.data() + arguments.size()}, match, word)) return;
      string_view value = view(match[1]);
      if (program == "curl") {
        // `USER:PASSWORD`, or a key as the user, with no password.
        const std::size_t colon = value.find(':');
        if (colon == value.npos) return;
        value = colon + 1 == value.size() ? value.substr(0, colon) : value.substr(colon + 1);
      }
      add(program + "_PASSWORD", value, Secrecy::certain);
    });
  }

  const std::string text_;
};

}  // namespace

std::string word_before(string_view text, std::size_t at) {
  const string_view before = text.substr(0, at);
  const string_view to_word_end = before.substr(0, before.find_last_of(letters_and_digits) + 1);
  return std::string(before.substr(to_word_end.find_last_not_of(letters_and_digits) + 1));
}

std::vector<Credential> credentials_in(const Variable& variable) {
  CredentialSearch search(variable.name + "=" + variable.value);
  const string_view value = search.part(variable.name.size() + 1);
  const Secrecy secrecy = secrecy_of(variable.name);
  // In a request such a value is most often an id, but in a variable it is most often a key.
  search.named(variable.name, value,
               secrecy == Secrecy::unknown && is_long_hex(value) ? Secrecy::certain : secrecy);
  search.everything(value, variable.name);
  return search.found;
}

std::vector<Credential> credentials_in(const std::vector<std::string>& words) {
  CredentialSearch search(fmt::format("{}", fmt::join(words, " ")));
  std::size_t at = 0;
  std::string option = "ARGUMENT";
  for (const std::string& word : words) {
    const string_view part = search.part(at, word.size());
    search.argument(part);
    if (!word.starts_with('-')) search.named(option, part, secrecy_of(option));
    option = word.starts_with('-') && word.find('=') == word.npos ? word : "ARGUMENT";
    at += word.size() + 1;
  }
  search.everything(search.part(0));
  return search.found;
}

std::vector<Credential> credentials_in(string_view text) {
  CredentialSearch search(text);
  search.everything(search.part(0));
  return search.found;
}

std::vector<Credential> credentials_by_shape(string_view text) {
  CredentialSearch search(text);
  search.by_shape(search.part(0), "URL");
  return search.found;
}

}  // namespace stopdrill
