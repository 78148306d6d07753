<Scene version="1">
  <Reverb name="Hall" filename="hall"/>
  <Reverb name="Porch" decay="0.6"/>
  <Sound name="Knock" filename="knock" randomSemitones="2"/>
  <Sound name="Hum" filename="hum" loop="1" volume="0.3" doppler="1"/>

  <Room name="Hall" reverb="Hall"><Box min="0 0 0" max="10 4 10"/></Room>
  <Room name="Porch" reverb="Porch"><Box min="10 0 0" max="16 4 10"/></Room>
  <Portal name="Door" from="Hall" to="Porch" center="10 1 5" size="1 2" normal="1 0 0"/>

  <Timeline duration="2">
    <Listener time="0" position="13 1.7 4"/>
    <Listener time="2" position="6 1.7 5.2"/>
    <Play time="0" sound="Hum" id="hum" position="2 1 2"/>
    <Move time="2" id="hum" position="8 1 8"/>
    <Play time="0.1" sound="Knock" position="14 1 2"/>
    <Play time="1.2" sound="Knock" position="3 1 7"/>
    <Open time="1.5" portal="Door" value="0.2" fade="0.3"/>
  </Timeline>
</Scene>
