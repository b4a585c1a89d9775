import { MCP_BODY_LIMIT, type Service } from "./http.ts";
import type { Place } from "./server.ts";

/** What `serve-http --receive` adds to the server. */
export async function receivingService(_place: Place, _quotaBytes: number): Promise<Service> {
  const health = async (): Promise<Response> => Response.json({ status: "ok" });
  return {
    operations: [],
    routes: [{ method: "GET", path: "/health", bodyLimit: 1, handle: health }],
    bodyLimit: MCP_BODY_LIMIT,
  };
}
