"""The history that the model reads, as a fold over events. It only ever grows at its end."""

from sayso.core import events as e
from sayso.core.models.model import CallResult, Message, Said


class Context:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._unanswered: set[str] = set()
        self._held: list[Said] = []
        """Providers refuse anything between a call and its result, so words wait here meanwhile."""

    def fold(self, event: e.Event) -> None:
        match event:
            case e.UserSaid():
                attached = "".join(f"\n<sayso>Attached: {path}</sayso>" for path in event.attachments)
                self._held.append(Said("user", event.text + attached))
            case e.ModelTold():
                self._held.append(Said("user", f"<sayso>{event.text}</sayso>"))
            case e.ModelReplied(reply=reply):
                self.messages.append(reply)
                self._unanswered = {call.id for call in reply.calls}
            case e.CallFinished() if event.call_id in self._unanswered:
                self._unanswered.remove(event.call_id)
                self.messages.append(CallResult(event.call_id, event.output, event.images))
        if not self._unanswered:
            self.messages += self._held
            self._held.clear()
