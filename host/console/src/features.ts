import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Schema } from "./api/client";

export interface Page {
  /** A wouter pattern, such as `/chat/:id?`. The component reads it with `useParams`. */
  path: string;
  Component: ComponentType;
  /** Its entry in the sidebar. */
  link?: { href: string; icon: LucideIcon; useLabel: () => string };
  /** Who has it. By default, administrators. */
  isFor?: (me: Schema["Me"]) => boolean;
}

export interface ToolAppProps {
  tool: Schema["DeclaredTool"];
  input: Record<string, unknown>;
  result: Schema["ToolResult"];
}

/** What a folder adds to the console: the default export of its `feature.ts` or `feature.tsx`. */
export interface Feature {
  /** The lowest comes first in the sidebar. */
  order: number;
  pages: Page[];
  /** Shown in the sidebar, below the links. */
  Sidebar?: ComponentType;
  /** Shown with the result of a trial run. It renders nothing for a tool that has no app. */
  ToolApp?: ComponentType<ToolAppProps>;
}

const found = import.meta.glob<{ default: Feature }>("./*/feature.{ts,tsx}", { eager: true });

/** A function, because features import this module while it is loading them. */
export function features(): Feature[] {
  return Object.values(found)
    .map((module) => module.default)
    .sort((a, b) => a.order - b.order);
}
