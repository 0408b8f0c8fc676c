#pragma once

#include <string_view>

#include "history/process.hpp"

namespace stopdrill {

/// As a reader knows it: `Go`, `C++`, `nginx`.
inline std::string_view runtime_name(Runtime runtime) {
  switch (runtime) {
    case Runtime::unknown:
      return "Any runtime";
    case Runtime::go:
      return "Go";
    case Runtime::node:
      return "Node";
    case Runtime::python:
      return "Python";
    case Runtime::jvm:
      return "Java";
    case Runtime::ruby:
      return "Ruby";
    case Runtime::cpp:
      return "C++";
    case Runtime::apache:
      return "Apache";
    case Runtime::celery:
      return "Celery";
    case Runtime::grpc:
      return "gRPC";
    case Runtime::haproxy:
      return "HAProxy";
    case Runtime::hypercorn:
      return "Hypercorn";
    case Runtime::php_fpm:
      return "PHP-FPM";
    case Runtime::puma:
      return "Puma";
    case Runtime::rq:
      return "RQ";
    case Runtime::sidekiq:
      return "Sidekiq";
    case Runtime::spring:
      return "Spring Boot";
    case Runtime::uwsgi:
      return "uWSGI";
    default:
      return name_of(runtime);
  }
}

}  // namespace stopdrill
