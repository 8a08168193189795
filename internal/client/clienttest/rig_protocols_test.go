//go:build clients && linux

package clienttest

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// MessagesAPI answers a request in Anthropic's Messages API.
func MessagesAPI(x *Exchange) {
	if strings.HasSuffix(x.path, "/count_tokens") {
		x.sendJSON(object{"input_tokens": 100})
		return
	}
	var request struct {
		Model string
		Tools []json.RawMessage
	}
	turn := Say("OK") // a request that offers no tools is housekeeping
	if json.Unmarshal(x.data, &request) == nil && len(request.Tools) > 0 {
		turn = x.nextTurn(x.userTexts("messages"))
	}
	x.sendEvent("message_start", object{"message": object{
		"id": x.newID("msg_"), "type": "message", "role": "assistant", "model": request.Model,
		"content": []object{}, "usage": object{"input_tokens": turn.tokens(), "output_tokens": 1},
	}})
	index, stopReason := 0, "end_turn"
	sendBlock := func(start, delta object) {
		x.sendEvent("content_block_start", object{"index": index, "content_block": start})
		x.sendEvent("content_block_delta", object{"index": index, "delta": delta})
		x.sendEvent("content_block_stop", object{"index": index})
		index++
	}
	if turn.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": turn.Text})
	}
	for i, call := range turn.Calls {
		if i > 0 && turn.Pace > 0 {
			_ = http.NewResponseController(x.w).Flush() // a client that has gone fails the test
			time.Sleep(turn.Pace)
		}
		stopReason = "tool_use"
		sendBlock(object{"type": "tool_use", "id": x.newID("toolu_"), "name": call.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": Encode(call.Args)})
	}
	x.sendEvent("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 10}})
	x.sendEvent("message_stop", object{})
}

// ResponsesAPI answers a request in OpenAI's Responses API.
func ResponsesAPI(x *Exchange) {
	turn, id := x.nextTurn(x.userTexts("input")), x.newID("resp_")
	x.sendEvent("response.created", object{"response": object{"id": id}})
	sendItem := func(item object) { x.sendEvent("response.output_item.done", object{"item": item}) }
	if turn.Text != "" {
		sendItem(object{"type": "message", "role": "assistant", "id": x.newID("msg_"),
			"content": []object{{"type": "output_text", "text": turn.Text}}})
	}
	for _, call := range turn.Calls {
		item := object{"call_id": x.newID("call_"), "name": call.Tool}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		if call.Args == nil {
			item["type"], item["input"] = "custom_tool_call", call.Input
		} else {
			item["type"], item["arguments"] = "function_call", Encode(call.Args)
		}
		sendItem(item)
	}
	x.sendEvent("response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens": turn.tokens(), "output_tokens": 10, "total_tokens": turn.tokens() + 10,
	}}})
}

// GenerateContentAPI answers a request in Google's generateContent API.
func GenerateContentAPI(x *Exchange) {
	switch {
	case strings.HasSuffix(x.path, ":countTokens"):
		x.sendJSON(object{"totalTokens": 100})
	case strings.HasSuffix(x.path, ":streamGenerateContent"):
		x.sendEvent("", geminiResponse(x.nextTurn(x.userTexts("contents"))))
	default: // housekeeping, which expects JSON
		x.sendJSON(geminiResponse(Say("{}")))
	}
}

func geminiResponse(turn Turn) object {
	var parts []object
	if turn.Text != "" {
		parts = append(parts, object{"text": turn.Text})
	}
	for _, call := range turn.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Tool, "args": call.Args}})
	}
	return object{
		"candidates": []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{
			"promptTokenCount": turn.tokens(), "candidatesTokenCount": 10, "totalTokenCount": turn.tokens() + 10,
		},
	}
}
