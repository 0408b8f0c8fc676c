#include <boost/algorithm/string/case_conv.hpp>
#include <boost/regex.hpp>

#include "report/masking/credentials.hpp"

namespace stopdrill {
namespace {

bool matches(std::string_view text, const boost::regex& regex) {
  return boost::regex_match(text.data(), text.data() + text.size(), regex);
}

}  // namespace

std::string variable_name(const std::string& name) {
  static const boost::regex hump("(?<=[a-z])(?=[A-Z])|(?:%5[BbDd]|[^A-Za-z0-9])+");
  static const boost::regex ends(R"(\A[_0-9]+|_+\z)");
  return boost::to_upper_copy(boost::regex_replace(boost::regex_replace(name, hump, "_"), ends, ""));
}

Secrecy secrecy_of(const std::string& name) {
  static const std::string secret =
      "(?:(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|APIKEY|REQUIREPASS|MASTERAUTH|CREDENTIAL)S?|SESS(?:ION)?"
      "_?ID|"
      "(?:^|_)(?:PASS|PWD|PW|PIN|OTP|CVC|CVV|SK|PAT|PSK|SID|JWT|AUTHORIZATION|COOKIE|"
      "(?:API|APP|AUTH|ACCESS|SECRET|PRIVATE|MASTER|SIGNING|ENCRYPTION|LICENSE)_KEYS?))[0-9]*";
  static const boost::regex certain("^(?!(?:NO|USE|REQUIRE|ENABLE|DISABLE|SKIP|ALLOW|MIN|MAX)_).*" + secret +
                                    "(?:_CONFIRM(?:ATION)?|_[0-9]+)?$");
  static const boost::regex possible("(?:" + secret +
                                     "|(?:^|_)(?:KEYS?|AUTH|SIG|SIGNATURE|SALT|PEPPER)[0-9]*)(?:_|$)");
  static const boost::regex harmless(
      "_(?:FILE|PATH|DIR|SOCK|SOCKET|URL|URI|HOST|ENDPOINT|NAME|USER|USERNAME|METHOD|MODE|TYPE|PREFIX)$|"
      "(?:IDEMPOTENCY|PUBLIC|PRIMARY|CACHE|SORT|PARTITION|ROUTING|SOCKET)_KEY$|PROXY_PASS$");
  static const boost::regex identifier(
      "(?:^|_)(?:ID|UUID|SHA[0-9]*|COMMIT|HASH|DIGEST|REVISION|VERSION|TAG|BOUNDARY)$");
  const std::string words = variable_name(name);
  if (boost::regex_search(words, harmless)) return Secrecy::harmless;
  if (boost::regex_search(words, certain)) return Secrecy::certain;
  if (boost::regex_search(words, possible)) return Secrecy::possible;
  return boost::regex_search(words, identifier) ? Secrecy::harmless : Secrecy::unknown;
}

bool is_plain(std::string_view value) {
  static const boost::regex plain_word(
      R"((?!.*(?i:[b-df-hj-np-tv-xz]{6}))(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,14})|[A-Za-z]{1,2}\d{1,3}|\d{1,6}[A-Za-z]{0,3}|)"
      R"((?i:python|o?auth|utf|sha|https?|ipv|base|sqlite|mysql|amd|arm|php|node|tls|tlsv)\d{1,3})");
  constexpr std::string_view separators = "-_.:/,[]{} ";
  constexpr int most_words = 2;
  const bool is_path = value.starts_with('/') || value.starts_with("./") || value.starts_with('{');
  int words = 0;
  while (!value.empty()) {
    const std::string_view word = value.substr(0, value.find_first_of(separators));
    value.remove_prefix(std::min(word.size() + 1, value.size()));
    if (word.empty()) continue;
    if (!matches(word, plain_word)) return false;
    if (!std::isdigit(word.front())) ++words;
  }
  return is_path || words <= most_words;
}

bool is_common(std::string_view value) {
  static const boost::regex common(
      R"((?i).{0,3}|\d{4,5}|pass(?:word)?|secret|token|admin|root|user|guest|test(?:ing)?|demo|example|default|)"
      R"(local(?:host)?|dev(?:elopment)?|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbit(?:mq)?|)"
      R"(activemq|artemis|elastic|kafka|minio|keycloak|docker|node|python|django|rails|server|worker)");
  return matches(value, common);
}

bool is_random(std::string_view value) {
  static const boost::regex key(R"((?![/.])(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/.-]{20,256}=*)");
  if (!matches(value, key)) return false;
  const auto kind = [](unsigned char c) { return std::islower(c) ? 1 : std::isupper(c) ? 2 : 0; };
  std::size_t changes = 0;
  for (std::size_t i = 1; i < value.size(); ++i) changes += kind(value[i]) != kind(value[i - 1]) ? 1 : 0;
  // Three in five neighbours differ in kind in a random key, and about one in four in a CamelCase name.
  return changes * 5 >= value.size() * 2;
}

bool is_long_hex(std::string_view value) {
  static const boost::regex hex(R"((?i)[\da-f]{32,256}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})");
  return matches(value, hex);
}

bool is_stand_in(std::string_view value) {
  static const boost::regex stand_in(
      R"(\s*|(?i:true|false|yes|no|on|off|null|none|0|1)|)"
      R"([\w./~{}-]+\.(?:pem|key|crt|der|p12|pfx|jks|json|ya?ml|txt)|/(?:run|etc|var)/[\w./-]+|)"
      R"(\$\{?(?:[A-Z_][A-Z_0-9]*|[a-z_]+|\d)\}?|\$\(.*|\$\{\w+:?[-?].*|\{[\w.-]+\}|)"
      R"(\(?(?:\\[wdS]|\.|\[[^\]]+\])[*+].*)");
  return matches(value, stand_in);
}

}  // namespace stopdrill
