<?xml version="1.0" encoding="UTF-8"?>
<!-- One desktop and no animations. Few keys are bound, so that nearly all reach the programs. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>Clearlooks</name>
    <titleLayout>LMC</titleLayout>
    <animateIconify>no</animateIconify>
  </theme>
  <desktops><number>1</number></desktops>
  <menu><file>/run/deskhand/menu.xml</file></menu>
  <keyboard>
    <!-- Typing remaps keys by the hundred, and every click waits until openbox has caught up. -->
    <rebindOnMappingNotify>no</rebindOnMappingNotify>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="C-A-t"><action name="Execute"><command>xterm</command></action></keybind>
  </keyboard>
  <mouse>
    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Right Bottom Left TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Maximize">
      <mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
    <context name="Root">
      <mousebind button="Right" action="Press"><action name="ShowMenu"><menu>root-menu</menu></action></mousebind>
    </context>
  </mouse>
</openbox_config>
