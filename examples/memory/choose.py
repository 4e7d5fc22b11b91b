"""Stands in for an agent that chooses memories for a prompt: it takes all, and prints a draft.

python choose.py STATE_FILE
"""

import json
import sys

from hostlib.memory import list_memories
from hostlib.pack import DraftItem, PackDraft, Scores

memories = sorted(list_memories(state=sys.argv[1]), key=lambda memory: memory.attribute_key or "")
draft = PackDraft(
    workspace_id="wsp_01JQ00000000000000000000W1",
    query="Why do jobs fail?",
    profile="compact",
    max_tokens=200,
    used_tokens=sum(len(memory.content.split()) for memory in memories),
    command_surface="chat",
    items=[
        DraftItem(
            memory_id=memory.id,
            rank=rank,
            section="evidence",
            scores=Scores(relevance=0.9, utility=0.5),
            trust_class="agent_assertion",
            why="It is about the queue.",
        )
        for rank, memory in enumerate(memories, 1)
    ],
)
print(json.dumps(draft.to_dict()))
