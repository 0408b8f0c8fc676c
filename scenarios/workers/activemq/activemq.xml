<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://www.springframework.org/schema/beans
                           http://www.springframework.org/schema/beans/spring-beans.xsd
                           http://activemq.apache.org/schema/core
                           http://activemq.apache.org/schema/core/activemq-core.xsd">

  <!-- Fills in system properties. -->
  <bean class="org.springframework.beans.factory.config.PropertyPlaceholderConfigurer"/>

  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" persistent="false"
          dataDirectory="${activemq.data}">
    <transportConnectors>
      <transportConnector uri="stomp://${stomp.address}"/>
    </transportConnectors>
  </broker>
</beans>
