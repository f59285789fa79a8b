// What jco turns into the component. `build/bundle.config.ts` supplies the first two modules.

import exported from "mortise-exported";
import * as plugin from "mortise-plugin";
import { component } from "./component.ts";

export const { tools, offers, declarations } = component(plugin, exported);
