"""Utilities for calling the MCP server through the SDK's client."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

MEMORY = {
    "files": ["src/pay.py"],
    "intent": "Stop charging customers twice",
    "summary": "Dropped 500 from the statuses that we retry",
    "decision": "Retry only when the gateway returns 503",
    "why": "After a 500 the charge may have gone through",
    "alternativesRejected": ["Idempotency keys: the gateway ignores them"],
    "risks": ["A real outage now fails at once"],
    "followUps": ["Watch the failure rate"],
    "tags": ["payments"],
}


class SyncClient:
    """A synchronous wrapper around the MCP SDK's client."""

    def __init__(self, portal, async_client):
        self.portal, self.async_client = portal, async_client

    def call_tool(self, tool, **arguments):
        result = self.portal.call(self.async_client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        (content_block,) = result.content
        return json.loads(content_block.text)

    def get_memories(self, tool, **arguments):
        return self.call_tool(tool, **arguments)["memories"]

    def get_ids(self, tool, **arguments):
        return [memory["id"] for memory in self.get_memories(tool, **arguments)]

    def get_error(self, tool, **arguments):
        result = self.portal.call(self.async_client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connect_client(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as async_client:
        yield SyncClient(portal, async_client)


def build_stdio_parameters(working_directory):
    arguments = ["-P", "-m", "whydone", "mcp"]
    return StdioServerParameters(command=sys.executable, args=arguments, cwd=working_directory, env=dict(os.environ))
