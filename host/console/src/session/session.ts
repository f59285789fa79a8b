import { stored } from "../stored";

export interface Session {
  token: string;
  user: string;
  administrator: boolean;
}

export const session = stored<Session | null>("mortise.session", null);
