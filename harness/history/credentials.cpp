#include "history/credentials.hpp"

#include <openssl/evp.h>
#include <boost/regex.hpp>

#include "history/fields.hpp"

namespace stopdrill {
namespace {

/// Only so much of a request body is searched.
constexpr std::size_t most_searched = 1 << 20;

/// `apiKey` and `X-Api-Key` are `API_KEY` and `X_API_KEY`.
std::string variable_name(const std::string& name) {
  static const boost::regex hump("(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+");
  static const boost::regex ends("^[_0-9]+|_+$");
  std::string words = boost::regex_replace(boost::regex_replace(name, hump, "_"), ends, "");
  for (char& c : words) c = static_cast<char>(std::toupper(c));
  return words;
}

bool names_secret(const std::string& name) {
  static const boost::regex secret(
      "(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|APIKEY|REQUIREPASS|CREDENTIAL)S?[0-9]*(_|$)|_PWD$|SESS(ION)?_"
      "?ID$|"
      "(^|_)(KEYS?|PASS|AUTH|AUTHORIZATION|COOKIE|JWT|SIG|SIGNATURE)[0-9]*(_|$)");
  static const boost::regex harmless(
      "_(FILE|PATH|DIR|SOCK|SOCKET|URL|URI|HOST|ENDPOINT|NAME|USER|USERNAME|METHOD|MODE|TYPE|PREFIX)$|"
      "(IDEMPOTENCY|PUBLIC|PRIMARY|CACHE|SORT|PARTITION|ROUTING|SOCKET)_KEY$|PROXY_PASS$");
  const std::string words = variable_name(name);
  return name == "pwd" || (boost::regex_search(words, secret) && !boost::regex_search(words, harmless));
}

/// A file or a variable that holds the secret, as in `--key tls.pem` or `--password $DB_PASSWORD`.
bool points_elsewhere(const std::string& value) {
  static const boost::regex pointer(
      R"([\w./~{}-]+\.(pem|key|crt|der|p12|pfx|jks|json|ya?ml|txt)|/(run|etc|var)/[\w./-]+|\$\{?[A-Z_][A-Z_0-9]*\}?)");
  return boost::regex_match(value, pointer);
}

std::string from_base64(std::string text) {
  text.append(-text.size() % 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  return bytes.erase(bytes.find_last_not_of('\0') + 1);
}

void for_each_match(std::string_view text, const boost::regex& regex, const auto& visit) {
  std::for_each(boost::cregex_iterator(text.data(), text.data() + text.size(), regex), {}, visit);
}

struct Search {
  std::vector<Variable> found;

  void add(const std::string& name, const std::string& value) {
    // A repro script could not read PWD: the shell sets that.
    if (!points_elsewhere(value)) found.push_back({name == "pwd" ? "PASSWORD" : variable_name(name), value});
  }

  void named(const std::string& name, const std::string& value) {
    if (!names_secret(name)) return;
    static const boost::regex scheme(R"((?i)(?:(basic)|bearer|token) +(\S+))");
    static const boost::regex cookie(R"(([^=;\s]+)="?([^;"]*))");
    if (boost::smatch match; boost::regex_match(value, match, scheme)) {
      add(name, match[2]);
      if (match[1].matched) {
        const std::string login = from_base64(match[2]);
        add(name + "_PASSWORD", login.substr(login.find(':') + 1));
      }
    } else if (variable_name(name) == "COOKIE" && value.find('=') != std::string::npos) {
      for_each_match(value, cookie, [&](const auto& pair) { add("COOKIE_" + pair.str(1), pair[2]); });
    } else {
      add(name, value);
    }
  }

  /// `--name=VALUE` or `Name: value`, where the value is all the rest of one argument, spaces included.
  void argument(const std::string& text) {
    static const boost::regex pair(R"((-[\w.-]+(?==)|[\w-]+(?=:)).\s*(.*\S)\s*)");
    if (boost::smatch match; boost::regex_match(text, match, pair)) named(match[1], match[2]);
  }

  void text(std::string_view text, const std::string& source = "URL") {
    // A name, then its value. The search for names goes on inside values: `--url=/x?token=VALUE`.
    static const std::pair<boost::regex, boost::regex> pairs[] = {
        {boost::regex(R"((?|(?<![\w.%-])([\w.%-]{1,80})=|(?<!\S)(--?[\w.-]{1,80}) +(?!-)))"),
         boost::regex(R"re((?|"([^"]{1,4096})"|'([^']{1,4096})'|((?:Bearer |Basic )?[^\s&;"']{1,4096})))re")},
        {boost::regex(R"re("([\w.-]{1,80})"\s*:\s*(?="))re"),
         boost::regex(R"re("((?:[^"\\]|\\.){1,4096})")re")},
        {boost::regex(R"((?<=["' ])([\w-]{1,80}): )"),
         boost::regex(R"(((?:Bearer|Basic) [^\s"']+|[^"'\n]{1,4096}+(?=["'])))")},
        {boost::regex(R"re(; name="([\w.-]{1,80})"\r\n\r\n)re"), boost::regex(R"(([^\r]{1,4096}))")}};
    static const boost::regex password(R"(://[^/\s:]{0,256}:([^/\s"']{1,4096})@)");
    text = text.substr(0, most_searched);
    for_each_match(text, password, [&](const auto& match) { add(source + "_PASSWORD", match[1]); });
    for (const auto& pair : pairs) {
      for_each_match(text, pair.first, [&](const auto& name) {
        boost::cmatch value;
        if (names_secret(name[1]) && regex_search(name[0].second, text.data() + text.size(), value,
                                                  pair.second, boost::match_continuous))
          named(name[1], value[1]);
      });
    }
  }

  void variable(const Variable& variable) {
    named(variable.name, variable.value);
    text(variable.value, variable.name);
  }

  void command(const std::vector<std::string>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      argument(words[i]);
      const bool option = words[i].starts_with('-') && words[i].find('=') == std::string::npos;
      if (option && i + 1 < words.size() && !words[i + 1].starts_with('-')) named(words[i], words[i + 1]);
    }
  }

  void program(const Program& program) {
    for (const Variable& each : program.env) variable(each);
    command(program.entrypoint);
    command(program.command);
  }
};

}  // namespace

std::vector<Variable> credentials_in(const Scenario& scenario) {
  Search search;
  search.program(scenario.target);
  for (const Service& service : scenario.services) search.program(service.program);
  search.command(scenario.pre_stop.command);
  for (const std::string& header : scenario.headers) search.argument(header);
  for_each_string(scenario, [&](const std::string& text, const auto&) { search.text(text); });
  return search.found;
}

std::vector<Variable> credentials_in(const Variable& variable) {
  Search search;
  search.variable(variable);
  return search.found;
}

std::vector<Variable> credentials_in(std::string_view text) {
  Search search;
  search.text(text);
  return search.found;
}

}  // namespace stopdrill
