from django.urls import path

from knowledge import api

urlpatterns = [
    path("documents/", api.Documents.as_view(), name="api-documents"),
    path("documents/<str:slug>/", api.document, name="api-document"),
    path("documents/<str:slug>/versions/<int:number>/", api.version, name="api-version"),
    path("documents/<str:slug>/diff/", api.diff, name="api-diff"),
    path("documents/<str:slug>/disable/", api.disable, name="api-disable"),
    path("documents/<str:slug>/rollback/", api.rollback, name="api-rollback"),
    path("documents/<str:slug>/release/", api.release, name="api-release"),
    path("documents/<str:slug>/settle/", api.settle, name="api-settle"),
    path("documents/<str:slug>/readers/", api.readers, name="api-readers"),
    path("knowledge/uploads/", api.upload, name="api-upload"),
    path("knowledge/search/", api.search, name="api-search"),
    path("knowledge/gaps/", api.gap_list, name="api-gaps"),
    path("knowledge/gaps/<uuid:topic>/dismiss/", api.dismiss_gap, name="api-dismiss-gap"),
]
