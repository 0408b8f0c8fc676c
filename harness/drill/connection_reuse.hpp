#pragma once

#include "load/load.hpp"

namespace stopdrill {

class ServerDriver;

/// One client that goes on using its connection through the stop, as a browser or a proxy's pool does, until
/// the server closes it, marks it `Connection: close`, or the platform ends the traffic.
class ConnectionReuse {
 public:
  explicit ConnectionReuse(ServerDriver& server);

  /// For `Load::send`: makes that request this client's.
  Load::Ended adopt_next();

 private:
  void after(const Work& work);
  void send_next();

  ServerDriver& server_;
  Timer timer_;
  bool may_reuse_ = false;    ///< The last response allows another request.
  bool after_close_ = false;  ///< The listener had closed when the last request was sent.
};

}  // namespace stopdrill
