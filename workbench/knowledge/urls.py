from django.urls import path

from workbench.knowledge import editing, questions, reading, uploads

urlpatterns = [
    path("", reading.document_list, name="documents"),
    path("write/", editing.write, name="write_document"),
    path("upload/", uploads.upload, name="upload_documents"),
    path("upload/progress/", uploads.progress, name="upload_progress"),
    path("try/", questions.try_question, name="try_question"),
    path("gaps/", questions.gap_list, name="gaps"),
    path("gaps/<uuid:topic>/dismiss/", questions.dismiss_gap, name="dismiss_gap"),
    path("documents/<str:slug>/", reading.document, name="document"),
    path("documents/<str:slug>/text/", reading.download, name="document_text"),
    path("documents/<str:slug>/history/", reading.history, name="document_history"),
    path("documents/<str:slug>/impact/", reading.impact, name="document_impact"),
    path("documents/<str:slug>/edit/", editing.edit, name="edit_document"),
    path("documents/<str:slug>/access/", editing.access, name="document_access"),
    path("documents/<str:slug>/disable/", editing.disable, name="disable_document"),
    path("documents/<str:slug>/restore/", editing.restore, name="restore_version"),
    path("documents/<str:slug>/settle/", editing.settle, name="settle_document"),
    path("documents/<str:slug>/release/", editing.release, name="release_version"),
]
