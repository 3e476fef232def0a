<?xml version="1.0" encoding="UTF-8"?>
<openbox_menu xmlns="http://openbox.org/3.4/menu">
  <menu id="root-menu" label="Programs">
    <item label="Browser"><action name="Execute"><command>xdg-open</command></action></item>
    <item label="Files"><action name="Execute"><command>pcmanfm</command></action></item>
    <item label="Text editor"><action name="Execute"><command>mousepad</command></action></item>
    <item label="PDF viewer"><action name="Execute"><command>xpdf</command></action></item>
    <item label="Terminal"><action name="Execute"><command>xterm</command></action></item>
  </menu>
</openbox_menu>
