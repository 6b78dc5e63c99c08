<?xml version="1.0"?>
<ruleset name="holdoff">
    <file>pkg-php</file>
    <file>bench</file>
    <file>examples</file>
    <file>scripts</file>
    <file>tests</file>
    <exclude-pattern>*/node_modules/*</exclude-pattern>
    <arg name="extensions" value="php"/>
    <arg name="basepath" value="."/>
    <arg value="s"/>
    <rule ref="PSR12"/>
    <rule ref="Generic.PHP.RequireStrictTypes"/>
    <!-- A script declares its functions and then runs. Only a library's files must do one or the other. -->
    <rule ref="PSR1.Files.SideEffects">
        <include-pattern>*/pkg-php/src/*</include-pattern>
    </rule>
</ruleset>
