"""Desktop notifications that need no window."""

import html
import sys


def notify(title: str, text: str) -> bool:
    """Says whether it was shown. Only Linux has a service for this. Blocks."""
    if sys.platform != "linux":
        return False
    from jeepney import DBusAddress, DBusErrorResponse, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", bus_name=name, interface=name)
    call = new_method_call(
        service, "Notify", "susssasa{sv}i", ("Sayso", 0, "", title, html.escape(text), [], {}, -1)
    )
    try:
        with open_dbus_connection() as bus:
            unwrap_msg(bus.send_and_get_reply(call, timeout=2))
    except (KeyError, OSError, DBusErrorResponse):  # A KeyError means that there is no bus.
        return False
    return True
