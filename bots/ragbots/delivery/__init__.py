"""Getting a reply into a chat, on any platform: pacing, drafts, retries and receipts."""
