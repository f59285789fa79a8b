import { MOUNT } from "../api/place";
import { stored } from "../stored";

export interface Session {
  token: string;
}

/** One for each mount, so that two hosts on one site never get each other's tokens. */
export const session = stored<Session | null>(`mortise.session${MOUNT}`, null);
