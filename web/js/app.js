// The script of every page.

import { startActions } from "./actions.js";
import { find } from "./dom.js";
import { startLive } from "./live.js";
import { startNavigation } from "./navigation.js";
import { startParser } from "./parser.js";
import { activate } from "./regions.js";
import { startSandbox } from "./sandbox.js";

startNavigation();
startActions();
activate();
if (find("[data-picker]")) startSandbox();
if (find("#reply")) startParser();
startLive();
