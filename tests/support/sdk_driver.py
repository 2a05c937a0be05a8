"""Runs in DSH's own Python: one runtime, and a turn for each line of standard input."""

import json
import sys

from deepseek_harness import DeepSeekHarness

with DeepSeekHarness(cwd=sys.argv[1], patches=tuple(sys.argv[2:])) as harness:
    for line in sys.stdin:
        turn = json.loads(line)
        if turn.get("resume"):
            harness.resume_session(turn["session"])
        result = harness.run(turn["text"], session_id=turn["session"])
        print(json.dumps({"reply": result.final_response, "reason": result.finish_reason}), flush=True)
