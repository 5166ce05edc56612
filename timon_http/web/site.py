"""The pages, the menu and the fragments. Each needs one row here, a view and a template."""

from timon_http.web.view import Fragment, MenuItem, Page
from timon_http.web.views import widgets

# A {field} of a path is the view's parameter of that name.
PAGES = {
    "/": Page("cockpit.html"),
}

MENU = (MenuItem("Cockpit", "/", "gauge"),)

FRAGMENTS = {
    "quotas": Fragment(widgets.quotas, on=("backend.", "mission.")),
}
