// The admin follows the workbench's choice of light or dark.
localStorage.adminTheme = JSON.stringify(document.cookie.match(/\btheme=(light|dark)/)?.[1] ?? "auto");
