<?xml version="1.0" encoding="UTF-8"?>
<!--
  A walk from a field, through a bunker and round a corner, into a hall.

  Units are metres, seconds and linear gain. +X is east, +Y is up and -Z is north.
  `roomtone check` finds mistakes in this file, and the report of `roomtone render` draws it.
-->
<Scene version="1" reverb="Field" seed="1">

  <!-- A reverb is a recorded response, or is made from a decay time. -->
  <Reverb name="Field" filename="field.wav"/>
  <Reverb name="Bunker" filename="bunker.wav"/>
  <Reverb name="Corridor" filename="corridor.wav"/>
  <Reverb name="Hall" filename="hall.wav"/>
  <Reverb name="Steel" decay="0.9" damping="0.3"/>
  <Reverb name="Arch" decay="1.4" damping="0.4" predelay="0.015"/>

  <!-- Buses group sounds, as the sliders of an options menu do. -->
  <Bus name="Ambience"/>
  <Bus name="Effects"/>
  <Bus name="Steps" parent="Effects"/>
  <Bus name="Music"/>

  <!-- Each step picks one of three takes, and varies its pitch and level. -->
  <Sound name="Gravel" bus="Steps" volume="0.4" send="0.4" randomSemitones="1.5" randomVolume="0.2">
    <Clip filename="gravel-1.wav"/><Clip filename="gravel-2.wav"/><Clip filename="gravel-3.wav"/>
  </Sound>
  <Sound name="Stone" bus="Steps" volume="0.5" send="0.6" randomSemitones="1.5" randomVolume="0.2">
    <Clip filename="stone-1.wav"/><Clip filename="stone-2.wav"/><Clip filename="stone-3.wav"/>
  </Sound>

  <!-- `radius` makes the wind wide. It has a position, so walls shut it out. -->
  <Sound name="Wind" bus="Ambience" filename="wind.wav" loop="1" volume="0.12" radius="20" minDistance="14"/>
  <Sound name="Drip" bus="Ambience" filename="drip.wav" volume="0.4" send="0.8" randomSemitones="4"/>
  <Sound name="Plane" bus="Effects" filename="plane.wav" loop="1" volume="0.7" doppler="1"
         minDistance="12" maxDistance="140" send="0.15"/>

  <!-- Layers start together. `shake` is a number for the game's camera. -->
  <Sound name="Shot" bus="Effects" minDistance="22" maxDistance="300" send="0.7" randomSemitones="2"
         maxInstances="4" limit="oldest" shake="0.3">
    <Layer filename="crack.wav" volume="0.6"/>
    <Layer filename="boom.wav" volume="0.7"/>
  </Sound>

  <!-- A control turns one number from the game into pitch, volume and more. -->
  <Sound name="Generator" bus="Ambience" filename="generator.wav" loop="1" volume="0.8" minDistance="2.5" send="0.4">
    <Control name="Speed">
      <Pitch><Keyframe input="0" output="0.4"/><Keyframe input="1" output="1"/></Pitch>
      <Volume><Keyframe input="0" output="0"/><Keyframe input="1" output="1"/></Volume>
    </Control>
  </Sound>
  <Sound name="Latch" bus="Effects" filename="latch.wav" volume="0.6" minDistance="2" send="0.5"/>
  <Sound name="Slam" bus="Effects" filename="slam.wav" volume="0.7" minDistance="2" send="0.6"/>

  <Sound name="Tune" bus="Music" filename="tune.wav" volume="0.5" minDistance="7" send="0.5"/>
  <Sound name="Bell" bus="Music" filename="bell.wav" volume="0.9" minDistance="8" send="0.5"/>

  <!-- Rooms have walls. Whatever is in none of them is in the field. -->
  <Room name="Bunker" reverb="Bunker"><Box min="0 0 -3" max="6 2.6 3"/></Room>
  <Room name="Corridor" reverb="Corridor"><Box min="6 0 -1" max="16 2.6 1"/></Room>
  <Room name="Generator room" reverb="Steel" transmission="0.1"><Box min="7.5 0 1" max="14.5 3 6"/></Room>
  <Room name="Passage" reverb="Corridor"><Box min="16 0 -7" max="18 2.6 1"/></Room>
  <Room name="Hall" reverb="Hall"><Box min="12 0 -21" max="34 10 -7"/></Room>

  <!-- Portals join rooms. One with no `to` leads outside. -->
  <Portal name="Entrance" from="Bunker" center="0 1.1 0" size="1.4 2.2" normal="1 0 0"/>
  <Portal name="Slit" from="Bunker" center="3 1.7 -3" size="3 0.5" normal="0 0 1"/>
  <Portal name="Back" from="Bunker" to="Corridor" center="6 1.1 0" size="1.2 2.2" normal="1 0 0"/>
  <Portal name="Steel door" from="Corridor" to="Generator room" center="11 1.1 1" size="1.4 2.2" normal="0 0 1" open="0"/>
  <Portal name="Corner" from="Corridor" to="Passage" center="16 1.3 0" size="2 2.6" normal="1 0 0"/>
  <Portal name="Hall door" from="Passage" to="Hall" center="17 1.3 -7" size="2 2.6" normal="0 0 1"/>

  <!-- A zone has no walls: it gives its reverb to the sounds inside it, and to no others. -->
  <Zone name="Bridge" reverb="Arch"><Box min="-6 0 -4" max="-2.5 4 4" rotation="15"/></Zone>

  <!-- In a game, all that follows would be calls to the engine. -->
  <Timeline duration="33">

    <!-- 0 s. The field: a plane passes with a Doppler shift, and shots echo from far off. -->
    <Listener time="0" position="-15 1.7 0" facing="1 0 0"/>
    <Play time="0" sound="Wind" id="wind" position="-12 5 -7" fade="1"/>
    <Play time="0" sound="Plane" id="plane" position="-8 12 -110" fade="1"/>
    <Move time="6" id="plane" position="-2 12 145"/>
    <Stop time="6" id="plane"/>
    <Play time="0.7" sound="Shot" position="10 1 -60"/>
    <Play time="4.3" sound="Shot" position="-20 1 55"/>
    <Play time="0.25" sound="Gravel" position="-14.03 0.1 -0.15"/>
    <Play time="0.75" sound="Gravel" position="-13.09 0.1 -0.15"/>
    <Play time="1.25" sound="Gravel" position="-12.16 0.1 -0.15"/>
    <Play time="1.75" sound="Gravel" position="-11.22 0.1 -0.15"/>
    <Play time="2.25" sound="Gravel" position="-10.28 0.1 -0.15"/>
    <Play time="2.75" sound="Gravel" position="-9.34 0.1 -0.15"/>
    <Play time="3.25" sound="Gravel" position="-8.41 0.1 -0.15"/>
    <Play time="3.75" sound="Gravel" position="-7.47 0.1 -0.15"/>
    <Play time="4.25" sound="Gravel" position="-6.53 0.1 -0.15"/>
    <Play time="4.75" sound="Gravel" position="-5.59 0.1 -0.15"/>
    <Play time="5.25" sound="Gravel" position="-4.66 0.1 -0.15"/>
    <Play time="5.75" sound="Gravel" position="-3.72 0.1 -0.15"/>
    <Play time="6.25" sound="Gravel" position="-2.78 0.1 -0.15"/>
    <Play time="6.75" sound="Gravel" position="-1.84 0.1 -0.15"/>
    <Play time="7.25" sound="Gravel" position="-0.91 0.1 -0.15"/>

    <!-- 5 s. Under the bridge, steps and drips ring. The wind, which is outside the zone, does not. -->
    <Play time="5.4" sound="Drip" position="-4.5 0.1 -1.5"/>
    <Play time="6.1" sound="Drip" position="-3.5 0.1 1.5"/>
    <Play time="6.9" sound="Drip" position="-4.5 0.1 -1.5"/>

    <!-- 8 s. The bunker. Shots come in by the slit, and carry the field's echoes with them. -->
    <Listener time="8" position="0 1.7 0"/>
    <Listener time="9.5" position="3 1.7 0" facing="1 0 0"/>
    <Listener time="10.3" facing="0.3 0 -1"/>
    <Listener time="11.3" facing="0.3 0 -1"/>
    <Listener time="12" position="3 1.7 0" facing="1 0 0"/>
    <Play time="9.7" sound="Shot" position="-2 1 -30"/>
    <Play time="10.7" sound="Shot" position="5 1 -26"/>
    <Play time="11" sound="Shot" position="5 1 -26"/>
    <Play time="7.75" sound="Stone" position="0.03 0.1 -0.15"/>
    <Play time="8.25" sound="Stone" position="1 0.1 -0.15"/>
    <Play time="8.75" sound="Stone" position="2 0.1 -0.15"/>
    <Play time="9.25" sound="Stone" position="3 0.1 -0.15"/>

    <!-- 12 s. The corridor. A generator starts behind a door on the right, which opens and slams. -->
    <Stop time="12" id="wind" fade="5"/>
    <Play time="11.5" sound="Generator" id="generator" position="11 1 4"/>
    <Set time="11.5" id="generator" control="Speed" value="0"/>
    <Set time="13.5" id="generator" control="Speed" value="1"/>
    <Play time="14.1" sound="Latch" position="11 1.1 0.8"/>
    <Open time="14.3" portal="Steel door" value="1" fade="0.8"/>
    <Open time="16.9" portal="Steel door" value="0" fade="0.3"/>
    <Play time="17.2" sound="Slam" position="11 1.1 0.8"/>
    <Stop time="20" id="generator" fade="3"/>
    <Play time="12.25" sound="Stone" position="4 0.1 -0.15"/>
    <Play time="12.75" sound="Stone" position="5 0.1 -0.15"/>
    <Play time="13.25" sound="Stone" position="6 0.1 -0.15"/>
    <Play time="13.75" sound="Stone" position="7 0.1 -0.15"/>
    <Play time="14.25" sound="Stone" position="8 0.1 -0.15"/>
    <Play time="14.75" sound="Stone" position="9 0.1 -0.15"/>
    <Play time="15.25" sound="Stone" position="10 0.1 -0.15"/>
    <Play time="15.75" sound="Stone" position="11 0.1 -0.15"/>
    <Play time="16.25" sound="Stone" position="12 0.1 -0.15"/>
    <Play time="16.75" sound="Stone" position="13 0.1 -0.15"/>
    <Play time="17.25" sound="Stone" position="14 0.1 -0.15"/>
    <Play time="17.75" sound="Stone" position="15 0.1 -0.15"/>
    <Play time="18.25" sound="Stone" position="16 0.1 -0.15"/>
    <Play time="18.75" sound="Stone" position="17 0.1 -0.15"/>

    <!-- 17 s. A tune in the hall comes through three reverbs, and brightens round each corner. -->
    <Play time="17" sound="Tune" position="29 1.5 -10"/>
    <Listener time="18.4" facing="1 0 0"/>
    <Listener time="19" position="17 1.7 0"/>
    <Listener time="19.5" facing="0 0 -1"/>
    <Play time="19.25" sound="Stone" position="16.85 0.1 -1"/>
    <Play time="19.75" sound="Stone" position="16.85 0.1 -2"/>
    <Play time="20.25" sound="Stone" position="16.85 0.1 -3"/>
    <Play time="20.75" sound="Stone" position="16.85 0.1 -4"/>
    <Play time="21.25" sound="Stone" position="16.85 0.1 -5"/>
    <Play time="21.75" sound="Stone" position="16.85 0.1 -6"/>

    <!-- 22 s. The hall opens out all round, and a bell rings it. -->
    <Listener time="22.5" position="17 1.7 -7" facing="0 0 -1"/>
    <Listener time="26" position="21 1.7 -13" facing="1 0 -0.1"/>
    <Play time="22.25" sound="Stone" position="16.85 0.1 -7"/>
    <Play time="22.75" sound="Stone" position="17.44 0.1 -7.93"/>
    <Play time="23.25" sound="Stone" position="18.01 0.1 -8.78"/>
    <Play time="23.75" sound="Stone" position="18.58 0.1 -9.64"/>
    <Play time="24.25" sound="Stone" position="19.15 0.1 -10.5"/>
    <Play time="24.75" sound="Stone" position="19.72 0.1 -11.36"/>
    <Play time="25.25" sound="Stone" position="20.3 0.1 -12.21"/>
    <Play time="25.75" sound="Stone" position="20.87 0.1 -13.07"/>
    <Play time="27.8" sound="Bell" position="29 7 -15"/>
    <BusVolume time="31" bus="Master" value="0" fade="1.9"/>
  </Timeline>
</Scene>
