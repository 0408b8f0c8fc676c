#pragma once

#include "drill/load.hpp"

namespace stopdrill {

class ServerDriver;

/// One client that goes on using its connection through the stop, as a browser or a proxy's pool does, until
/// the server closes it, marks it `Connection: close`, or the platform ends the traffic.
class ConnectionReuse {
 public:
  ConnectionReuse(Lifetime& life, ServerDriver& server);

  /// The next request is this client's.
  void take_next();

 private:
  void after(const Work& work);
  void send_next();

  Lifetime& life_;
  ServerDriver& server_;
  Timer timer_;
  bool invited_ = false;      ///< The last response allows another request.
  bool after_close_ = false;  ///< The listener had closed when the last request was sent.
};

}  // namespace stopdrill
