#pragma once

#include <algorithm>
#include <array>

#include "scenario/names.hpp"

namespace stopdrill {

/// What keeps a piece of work unfinished. With `none` it is the route's own latency.
BOOST_DEFINE_ENUM_CLASS(HoldKind, none, dependency, body, head, reader)

/// What the client keeps back until the hold is released.
enum class Withheld { nothing, head, body, reading };

/// All that the client and the judge know of a hold.
struct HoldTraits {
  HoldKind kind;
  DrillName drill;  ///< The drill that uses this hold.
  Withheld withheld = Withheld::nothing;
};

inline constexpr auto hold_kinds = std::to_array<HoldTraits>({
    {HoldKind::none, DrillName::handler},
    {HoldKind::dependency, DrillName::dependency},
    {HoldKind::body, DrillName::upload, Withheld::body},
    {HoldKind::head, DrillName::head, Withheld::head},
    {HoldKind::reader, DrillName::download, Withheld::reading},
});

inline const HoldTraits& traits_of(HoldKind kind) {
  return *std::ranges::find(hold_kinds, kind, &HoldTraits::kind);
}

}  // namespace stopdrill
