<Scene version="1" reverb="Field" maxVoices="4" maxReverbs="2" seed="1" limiter="1">
  <Reverb name="Hall" filename="a.wav" volume="1" trim="1" normalize="1"/>
  <Reverb name="Field" decay="0.1" damping="0.5" predelay="0.01"/>
  <Bus name="Effects" volume="0.8" parent="Master" reverb="Hall" send="0.2"/>
  <Sound name="Hum" filename="a.wav" loop="1" loopStart="10" loopEnd="300" sustain="0.1" pitch="1.2"
         maxInstances="1" limit="merge" mergeCeiling="2" doppler="1" radius="1" lowPass="900"/>
  <Sound name="Shot" bus="Effects" minDistance="2" maxDistance="200" shake="0.3" semitoneChange="2">
    <Layer filename="a.wav" zoomFadeOut="2 8"/>
    <Layer zoomFadeIn="1 2"><Clip filename="a.wav"/></Layer>
  </Sound>
  <Control name="Revs"><Pitch><Keyframe input="0" output="0.5"/><Keyframe input="1" output="2"/></Pitch></Control>
  <Room name="A" reverb="Hall" split="5"><Box min="0 0 0" max="10 4 10" rotation="10"/></Room>
  <Room name="B" transmission="0.1"><Cone apex="20 0 0" base="10 0 0" radius="5"/></Room>
  <Portal name="Door" from="A" to="B" center="10 1 5" size="1 2" normal="1 0 0" blend="2"/>
  <Zone reverb="Hall"><Convex><Point position="0 0"/><Point position="1 0"/><Point position="0 1"/></Convex></Zone>
  <Timeline duration="0.1">
    <Listener time="0" position="5 1.7 5" facing="0 0 -1" up="0 1 0" zoom="1"/>
    <Listener time="0.05" position="12 1 1" facing="0 0 1" zoom="3"/>
    <Play time="0" sound="Hum" id="h" position="-2 0 0" offset="0.01" fade="0.01"/>
    <Play time="0.001" sound="Shot" volume="1" pitch="1" pan="0"/>
    <Set time="0" id="h" control="Revs" value="0"/><Set time="0.03" id="h" control="Revs" value="1"/>
    <Move time="0.04" id="h" position="20 0 0" jump="0"/>
    <Change time="0.01" id="h" volume="1" occlusion="0.5"/><Seek time="0.01" id="h" value="0.02"/>
    <Pause time="0.01" bus="Effects"/><Resume time="0.02" id="h"/><LeaveLoop time="0.03" id="h"/>
    <Fade time="0.02" id="h" value="0.5" fade="0.1"/><Stop time="0.05" id="h"/>
    <Open time="0.01" portal="Door" value="0" fade="0.5"/><BusVolume bus="Effects" value="0.5"/>
    <Tier time="0.02" value="best"/>
  </Timeline>
</Scene>
