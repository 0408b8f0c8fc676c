#pragma once

#include <span>

#include "judge/catalogue.hpp"

// The text of the catalogue. In these tables an empty cause stands for the entry's general one.
namespace stopdrill {

// Advice that several entries give.
inline constexpr Advice behind_shell{
    Runtime::shell, "A shell is the main process, and does not pass the signal on to the server.",
    "Start the server with `exec`. In a Dockerfile use the exec form: `CMD [\"./server\"]`."};
inline constexpr Advice behind_npm{
    Runtime::npm, "npm runs the script through a shell, and the signal does not get past that shell to node.",
    "Start node itself, as in `CMD [\"node\", \"server.js\"]`, or begin the script with `exec`."};
inline constexpr Advice behind_init{
    Runtime::init,
    "The init signals only its own child. That is a wrapper, which dies at once, and the server dies "
    "with the container.",
    "Make the server the init's child: use the exec form of `CMD`, and `exec` in entrypoint scripts."};
/// A plain `server.close` is not enough: it leaves busy connections in use, and cuts unflushed responses.
inline constexpr std::string_view node_drain =
    "On the signal close the listener, and send `Connection: close` with every response from then on. When "
    "every "
    "response has emitted `close`, call `closeAllConnections` and exit. To close only the listener, call "
    "`net.Server.prototype.close.call(server)`: `server.close` also cuts responses that are not yet flushed.";

std::vector<Entry> request_entries();
std::vector<Entry> routing_entries();
std::vector<Entry> exit_entries();
std::vector<Entry> job_entries();

/// A number that people meet before they meet stopdrill: a curl code, a status, an exit code.
struct Symptom {
  std::string_view number;
  std::string_view title;
  std::string_view meaning;
  FindingId finding{};  ///< The one that most often lies behind it.
};

std::span<const Symptom> symptoms();

}  // namespace stopdrill
