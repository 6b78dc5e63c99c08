import { Agent, setGlobalDispatcher } from "undici";

/**
 * Sends every request of the global fetch to a local server, whatever its URL. This happens beneath
 * fetch, so a sample keeps its real host, and holdoff chooses its profile as it would for a user.
 */
export function rerouteTo(origin) {
  const reroute = (dispatch) => (options, handler) => dispatch({ ...options, origin }, handler);
  setGlobalDispatcher(new Agent().compose(reroute));
}

// For a child process, which loads this file with --import.
if (process.env.REROUTE_TO) rerouteTo(process.env.REROUTE_TO);
