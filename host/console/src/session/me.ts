import { createContext, use } from "react";
import type { Schema } from "../api/client";

export type Me = Schema["Me"];

export const MeContext = createContext<Me | null>(null);

export const isAdministrator = (me: Me) => me.role === "administrator";

/** Who is signed in. It only decides what is shown: the host checks every request. */
export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("nobody is signed in");
  return me;
}

/** Whether they may change the organisation. A readonly administrator only looks. */
export function useManages(): boolean {
  const me = useMe();
  return isAdministrator(me) && !me.readonly;
}
