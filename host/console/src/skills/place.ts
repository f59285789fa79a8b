import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { allPages } from "../api/pages";
import { AGENT } from "../chat/agent";

export const SURFACES = ["main-chat", "micro-panel", "automation-node"] as const;
export const SCOPE_KEYS = ["fieldType", "nodeType", "nodeId"] as const;

export type Surface = (typeof SURFACES)[number];
export type Scope = Partial<Record<(typeof SCOPE_KEYS)[number], string>>;

export interface Place {
  surface: Surface;
  scope: Scope;
}

export interface Skill {
  key: string;
  name?: string;
  description?: string;
  surfaces?: Surface[];
  scope?: Scope;
}

export function queryOf({ surface, scope }: Place): string {
  const chosen = Object.entries(scope).filter(([, value]) => value);
  return new URLSearchParams([["surface", surface], ...chosen]).toString();
}

/** A place where the skill applies, as near as can be to the present one. */
export function placeOf({ surfaces, scope = {} }: Skill, { surface }: Place): Place {
  return { surface: surfaces?.includes(surface) ? surface : (surfaces?.[0] ?? surface), scope };
}

export function useDeclaredSkills() {
  return useQuery({
    queryKey: ["skills"],
    queryFn: async (): Promise<Skill[]> => {
      const point = `${AGENT}/skills`;
      const items = await allPages((paging) =>
        api.GET("/api/v1/contributions", { params: { query: { point, ...paging } } }),
      );
      return items.map(({ contributor, data }) => {
        const skill = data as Omit<Skill, "key"> & { id: string };
        return { ...skill, key: `${contributor}/${skill.id}` };
      });
    },
  });
}
