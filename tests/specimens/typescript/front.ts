// A front as they are found in the wild: zod schemas with tuples, the envelope in a text block, no annotations.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "zoo-typescript", version: "1" });
const vector = () => z.tuple([z.number(), z.number(), z.number()]);

function relay(tool: string, inputSchema: z.ZodRawShape) {
  server.registerTool(tool, { description: `Runs ${tool} in Blender.`, inputSchema }, async (args: unknown) => {
    const body = JSON.stringify({ tool, arguments: args });
    const response = await fetch(`http://127.0.0.1:${process.env.ZOO_PORT}/call`, { method: "POST", body });
    const text = await response.text();
    return { content: [{ type: "text" as const, text }], isError: !JSON.parse(text).ok };
  });
}

relay("list_objects", {});
relay("create_numbered", { name: z.string() });
relay("move_object", { objectName: z.string(), location: vector() });
relay("move_not_restored", { objectName: z.string(), location: vector() });
relay("bone_add", { objectName: z.string(), boneName: z.string(), head: vector(), tail: vector(), parent: z.string() });
relay("quit_blender", {});

await server.connect(new StdioServerTransport());
