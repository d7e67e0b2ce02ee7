#!/bin/sh
# Stands in for Claude Code, and for a model, while record.sh runs.
case $1 in
auth) exec echo '{"loggedIn": true}' ;;
think) exec echo '{"summary": "It turns on the signal.", "why": "It is cheap.", "smallest_test": "Ask three sailors.", "pattern": "You keep coming back to the sea.",
	"assumptions": ["Sailors have no signal"], "tensions": ["Fresh or present"], "reframes": ["Which trip matters?"],
	"routes": [{"name": "Bundle", "description": "Ship it all.", "tradeoffs": "Large."}, {"name": "Fetch", "description": "Load it later.", "tradeoffs": "Needs a signal."}],
	"strong_ideas": [{"idea": "No signal", "reason": "It is a fact."}, {"idea": "One station", "reason": "It is small."}],
	"ideas_to_grow": [{"idea": "Stale tables", "suggestion": "Find out how fast."}], "ideas_to_compost": ["A map"], "next_action": "Name one trip.",
	"plan": [{"step": 1, "action": "Pick a station", "duration_estimate": "An hour", "deliverable": "A name"}], "first_step": "Pick a station"}' ;;
esac
title=$(grep -oE '^(Write [a-z]+\.txt|Ask which station|Spend the quota)' | sed -n 1p)
echo '{"type": "system", "subtype": "init", "session_id": "example"}'
case $title in
Spend*)
	echo '{"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 4102444800}}'
	echo '{"type": "result", "is_error": true, "api_error_status": 429, "result": "The quota is spent"}'
	exit 1
	;;
Ask*) result="BLOCKED: which station?" ;;
*)
	result=Done.
	echo "$$" >"${title#Write }"
	echo '{"type": "assistant", "message": {"id": "1", "content": [{"type": "thinking", "thinking": "One file will do."}, {"type": "tool_use", "id": "2", "name": "Bash", "input": {"command": "echo >'"${title#Write }"'"}}]}}'
	echo '{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "2", "content": "Written."}]}}'
	;;
esac
echo '{"type": "assistant", "message": {"id": "3", "content": [{"type": "text", "text": "'"$result"'"}]}}'
echo '{"type": "result", "num_turns": 2, "total_cost_usd": 0.25, "usage": {"input_tokens": 1000, "output_tokens": 50}, "result": "'"$result"'"}'
