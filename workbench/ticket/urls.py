from django.urls import path

from workbench.ticket import commands, views, waiting
from workbench.ticket.confirming import confirm
from workbench.ticket.dialogs import DIALOGS
from workbench.ticket.side_threads import side_mail

COMMANDS: list[commands.Command] = [
    confirm,
    side_mail,
    commands.assign,
    commands.attach,
    commands.clear_flags,
    commands.close,
    commands.complete,
    commands.customer,
    commands.drop,
    commands.elsewhere,
    commands.facts,
    commands.hand_off,
    commands.link,
    commands.move,
    commands.note,
    commands.redraft,
    commands.reject,
    commands.release,
    commands.reopen,
    commands.retry,
    commands.reuse,
    commands.settle,
    commands.share,
    commands.triage,
    commands.unlink,
    commands.use_draft,
    commands.vouch,
    waiting.snooze,
    waiting.wake,
]

urlpatterns = [
    path("", views.ticket_page, name="ticket"),
    path("pulse/", views.pulse, name="ticket_pulse"),
    path("check/", views.check, name="ticket_check"),
    path("refresh/", views.refresh, name="ticket_refresh"),
    path("next/", views.neighbour, {"step": 1}, name="ticket_next"),
    path("previous/", views.neighbour, {"step": -1}, name="ticket_previous"),
    path("undo/<uuid:action_id>/", views.undo, name="ticket_undo"),
    path("files/<uuid:attachment_id>/", views.attachment, name="ticket_attachment"),
    path("files/<uuid:attachment_id>/photo/", views.photo, name="ticket_photo"),
    *(
        path(f"{each.__name__}/", views.command, {"perform": each}, name=f"ticket_{each.__name__}")
        for each in COMMANDS
    ),
    *(
        path(f"dialogs/{name}/", views.dialog, {"name": name}, name=f"ticket_{name}_dialog")
        for name in DIALOGS
    ),
]
