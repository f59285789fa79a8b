import { Waypoints } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { PointsPage } from "./PointsPage";

export default {
  order: 2,
  pages: [
    {
      path: "/points",
      Component: PointsPage,
      link: { href: "/points", icon: Waypoints, useLabel: () => useMessages().points },
    },
  ],
} satisfies Feature;
