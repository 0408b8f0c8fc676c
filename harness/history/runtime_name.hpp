#pragma once

#include <map>
#include <string_view>

#include "history/process.hpp"

namespace stopdrill {

/// The name as people write it: `Go`, `C++`, `nginx`.
inline std::string_view runtime_name(Runtime runtime) {
  using enum Runtime;
  static const std::map<Runtime, std::string_view> spellings{
      {unknown, "Any runtime"},
      {go, "Go"},
      {node, "Node"},
      {python, "Python"},
      {jvm, "Java"},
      {ruby, "Ruby"},
      {cpp, "C++"},
      {apache, "Apache"},
      {celery, "Celery"},
      {grpc, "gRPC"},
      {haproxy, "HAProxy"},
      {hypercorn, "Hypercorn"},
      {php_fpm, "PHP-FPM"},
      {puma, "Puma"},
      {rq, "RQ"},
      {sidekiq, "Sidekiq"},
      {spring, "Spring Boot"},
      {uwsgi, "uWSGI"},
  };
  return spellings.contains(runtime) ? spellings.at(runtime) : name_of(runtime);
}

}  // namespace stopdrill
