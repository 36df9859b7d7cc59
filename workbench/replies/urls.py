from django.urls import path

from workbench.replies import views
from workbench.replies.signatures import signatures

urlpatterns = [
    path("", views.saved_replies, name="saved_replies"),
    path("signatures/", signatures, name="signatures"),
    path("new/", views.edit_saved_reply, name="new_saved_reply"),
    path("<int:reply_id>/", views.edit_saved_reply, name="edit_saved_reply"),
    path("<int:reply_id>/delete/", views.delete_saved_reply, name="delete_saved_reply"),
]
