<Scene><Sound name="a" filename="a.wav"/><Timeline duration="1"><Play sound="a" position="1 0 0"/></Timeline></Scene>
